using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;
using System.Threading.Tasks;
using Baler.Interop;

namespace Baler;

public sealed partial class Loader
{
    /// <summary>Loads an asset and all that it refers to, on the calling thread.</summary>
    public Asset Load(string name) => new(Call(Native.baler_load, name));

    /// <summary>Loads all of the assets or none. The group has them in the same order.</summary>
    public AssetGroup LoadAll(IEnumerable<string> names)
    {
        using var strings = new NativeStrings();
        using var loader = Handle.Borrow();
        Native.baler_load_all(loader, strings.AddList(names, out nuint count), count, out Id group).Check();
        return new AssetGroup(group);
    }

    /// <summary>Loads the assets that carry a label.</summary>
    public AssetGroup LoadLabel(string label) => new(Call(Native.baler_load_label, label));

    /// <summary>Loads the assets in a folder and all folders below it.</summary>
    public AssetGroup LoadFolder(string folder) => new(Call(Native.baler_load_folder, folder));

    /// <summary>Loads the assets of one of Baler's bundles.</summary>
    public AssetGroup LoadBundle(string name) => new(Call(Native.baler_load_bundle, name));

    /// <summary>Opens an asset of any size as a seekable stream, without its dependencies.</summary>
    public Stream OpenStream(string name) => new AssetStream(Call(Native.baler_stream_open, name));

    /// <summary>As <see cref="Load"/>, in the background.</summary>
    public Task<Asset> LoadAsync(
        string name, IProgress<ByteProgress>? progress = null, CancellationToken cancellationToken = default) =>
        Request(name).Take(request => request.GetAsset(), progress, cancellationToken);

    /// <summary>As <see cref="LoadAll"/>, in the background.</summary>
    public Task<AssetGroup> LoadAllAsync(
        IEnumerable<string> names, IProgress<ByteProgress>? progress = null,
        CancellationToken cancellationToken = default) =>
        RequestAll(names).Take(request => request.GetGroup(), progress, cancellationToken);

    /// <summary>As <see cref="LoadLabel"/>, in the background.</summary>
    public Task<AssetGroup> LoadLabelAsync(
        string label, IProgress<ByteProgress>? progress = null, CancellationToken cancellationToken = default) =>
        RequestLabel(label).Take(request => request.GetGroup(), progress, cancellationToken);

    /// <summary>As <see cref="LoadFolder"/>, in the background.</summary>
    public Task<AssetGroup> LoadFolderAsync(
        string folder, IProgress<ByteProgress>? progress = null, CancellationToken cancellationToken = default) =>
        RequestFolder(folder).Take(request => request.GetGroup(), progress, cancellationToken);

    /// <summary>As <see cref="LoadBundle"/>, in the background.</summary>
    public Task<AssetGroup> LoadBundleAsync(
        string name, IProgress<ByteProgress>? progress = null, CancellationToken cancellationToken = default) =>
        RequestBundle(name).Take(request => request.GetGroup(), progress, cancellationToken);

    /// <summary>
    /// Starts to load an asset, for a game that polls or sets priorities. Higher ones are served first.
    /// </summary>
    public Request Request(string name, int priority = 0) => Start(Native.baler_request, name, priority);

    /// <summary>Starts to load all of the assets or none.</summary>
    public Request RequestAll(IEnumerable<string> names, int priority = 0)
    {
        using var strings = new NativeStrings();
        using var loader = Handle.Borrow();
        IntPtr list = strings.AddList(names, out nuint count);
        Native.baler_request_all(loader, list, count, priority, out Id request).Check();
        return new Request(request, this);
    }

    /// <summary>Starts to load the assets that carry a label.</summary>
    public Request RequestLabel(string label, int priority = 0) => Start(Native.baler_request_label, label, priority);

    /// <summary>Starts to load the assets in a folder and all folders below it.</summary>
    public Request RequestFolder(string folder, int priority = 0) =>
        Start(Native.baler_request_folder, folder, priority);

    /// <summary>Starts to load the assets of one of Baler's bundles.</summary>
    public Request RequestBundle(string name, int priority = 0) => Start(Native.baler_request_bundle, name, priority);

    delegate Status Starter(Id loader, byte[] name, int priority, out Id request);

    Request Start(Starter start, string name, int priority)
    {
        using var loader = Handle.Borrow();
        start(loader, Utf8.Encode(name), priority, out Id request).Check();
        return new Request(request, this);
    }
}
