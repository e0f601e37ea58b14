using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using StandIns;

namespace UnityEngine;

public class AsyncOperation
{
    Action work;
    Action<AsyncOperation> callbacks;

    public bool isDone => work == null;

    public event Action<AsyncOperation> completed
    {
        add
        {
            if (isDone)
                value(this);
            else
                callbacks += value;
        }
        remove => callbacks -= value;
    }

    internal void Start(Action action)
    {
        work = action;
        Engine.Main.Operations.Add(this);
    }

    /// <summary>Does the work now. The event still waits for the main loop.</summary>
    internal void Block()
    {
        Action action = work;
        work = null;
        action?.Invoke();
    }

    internal void Complete()
    {
        Block();
        Engine.Main.Operations.Remove(this);
        callbacks?.Invoke(this);
        callbacks = null;
    }
}

public class AssetBundleCreateRequest : AsyncOperation
{
    internal AssetBundle Result;

    public AssetBundle assetBundle
    {
        get
        {
            Block();
            return Result;
        }
    }
}

public class AssetBundleRequest : AsyncOperation
{
    internal Object Result;

    public Object asset
    {
        get
        {
            Block();
            return Result;
        }
    }
}

public class AssetBundleManifest : Object
{
    internal string[] Names;

    public string[] GetAllAssetBundles() => Names;
}

/// <summary>
/// A bundle's file is text: a line with its name, and lines that start with "needs", "asset" or "scene".
/// </summary>
public class AssetBundle : Object
{
    readonly string[] lines;
    readonly Stream stream;
    readonly Dictionary<string, GameObject> assets = [];
    readonly List<AssetBundleRequest> requests = [];
    bool isReady;

    AssetBundle(string text, Stream stream)
    {
        lines = text.Split('\n');
        name = lines[0];
        this.stream = stream;
    }

    public bool isStreamedSceneAssetBundle => Listed("scene").Any();

    public bool IsFromStream => stream != null;

    public static AssetBundle LoadFromFile(string path) => Begin(File.ReadAllText(path), null).End();

    public static AssetBundle LoadFromStream(Stream stream) => Begin(Read(stream), stream).End();

    public static AssetBundleCreateRequest LoadFromFileAsync(string path) => Later(Begin(File.ReadAllText(path), null));

    public static AssetBundleCreateRequest LoadFromStreamAsync(Stream stream) => Later(Begin(Read(stream), stream));

    public Object LoadAsset(string name, Type type)
    {
        if (isStreamedSceneAssetBundle)
            throw new InvalidOperationException("This method cannot be used on a streamed scene AssetBundle.");
        RequireUsable();
        string found = Listed("asset").FirstOrDefault(asset => IsNameOf(asset, name));
        if (found == null || !type.IsAssignableFrom(typeof(GameObject)))
            return null;
        return assets.TryGetValue(found, out GameObject known) ? known : assets[found] = GameObject.Prefab(found);
    }

    public AssetBundleRequest LoadAssetAsync(string name, Type type)
    {
        RequireUsable();
        var request = new AssetBundleRequest();
        request.Start(() => request.Result = LoadAsset(name, type));
        requests.Add(request);
        return request;
    }

    public void Unload(bool unloadAllLoadedObjects)
    {
        Engine engine = Engine.Main;
        engine.Require(
            requests.All(request => request.isDone), $"{name} was unloaded under a load, which stalls Unity");
        requests.ForEach(request => request.Block());
        engine.Require(engine.Bundles.Remove(this), $"{name} was unloaded twice");
        engine.Require(stream == null || stream.CanRead, $"the stream of {name} was closed before Unload");
        bool hasOpenScene = engine.Scenes.Any(scene => Listed("scene").Contains(scene.Path));
        engine.Require(!hasOpenScene, $"{name} was unloaded under its scene");
        if (unloadAllLoadedObjects)
            assets.Values.ToList().ForEach(asset => asset.Die());
        Die();
    }

    internal static bool IsNameOf(string path, string name) =>
        new[] { path, Path.GetFileName(path), Path.GetFileNameWithoutExtension(path) }
            .Contains(name, StringComparer.OrdinalIgnoreCase);

    internal IEnumerable<string> Listed(string kind) =>
        lines.Where(line => line.StartsWith(kind + " ")).Select(line => line.Substring(kind.Length + 1));

    /// <summary>Without its dependencies, Unity would load an asset with missing parts and say nothing.</summary>
    internal void RequireUsable()
    {
        Engine engine = Engine.Main;
        engine.Require(stream == null || stream.CanRead, $"the stream of {name} is closed");
        var reached = new List<string> { name };
        for (int index = 0; index < reached.Count; index++)
        {
            AssetBundle bundle = engine.Bundles.Find(loaded => loaded.name == reached[index] && loaded.isReady);
            if (engine.Require(bundle != null, $"{name} was used without {reached[index]}"))
                reached.AddRange(bundle.Listed("needs").Except(reached).ToList());
        }
    }

    static string Read(Stream stream)
    {
        if (!stream.CanRead || !stream.CanSeek)
            throw new ArgumentException("The stream must be readable and seekable.");
        Engine.Main.Require(stream.Position == 0, "a stream must start at zero");
        stream.Seek(1, SeekOrigin.End);
        Engine.Main.Require(stream.Read(new byte[1], 0, 1) == 0, "a stream must give nothing past its end");
        stream.Position = 0;
        return new StreamReader(stream).ReadToEnd();
    }

    static AssetBundle Begin(string text, Stream stream)
    {
        var bundle = new AssetBundle(text, stream);
        Engine engine = Engine.Main;
        engine.Loads.Add(bundle.name);
        if (engine.Require(engine.Bundles.All(other => other.name != bundle.name), $"{bundle.name} is already loaded"))
            engine.Bundles.Add(bundle);
        return bundle;
    }

    AssetBundle End()
    {
        Engine.Main.Require(stream == null || stream.CanRead, $"the stream of {name} was closed under its load");
        if (Engine.Main.Refused.Contains(name))
            Engine.Main.Bundles.Remove(this);
        isReady = Engine.Main.Bundles.Any(bundle => ReferenceEquals(bundle, this));
        return isReady ? this : null;
    }

    static AssetBundleCreateRequest Later(AssetBundle bundle)
    {
        var request = new AssetBundleCreateRequest();
        request.Start(() => request.Result = bundle.End());
        return request;
    }
}
