using System.Collections.Generic;
using System.IO;
using Baler.Interop;

namespace Baler;

// Questions that the manifest answers, so none of them reads an asset.
public sealed partial class Loader
{
    /// <summary>Whether an asset has this name.</summary>
    public bool Contains(string name)
    {
        using var loader = Handle.Borrow();
        Native.baler_contains(loader, Utf8.Encode(name), out byte contains).Check();
        return contains != 0;
    }

    /// <summary>An asset's length in bytes.</summary>
    public long SizeOf(string name)
    {
        using var loader = Handle.Borrow();
        Native.baler_size_of(loader, Utf8.Encode(name), out ulong size).Check();
        return (long)size;
    }

    /// <summary>The path of the asset that a name stands for.</summary>
    public string PathOf(string name) => Names(Native.baler_path_of, name)[0];

    /// <summary>
    /// The ordinary file that holds an asset of a plain-file install. It is null for a build of bundles, for the build
    /// that shipped, and for a label that was not downloaded.
    /// </summary>
    public string? FileOf(string name) => Names(Native.baler_file_of, name) is { Length: > 0 } files ? files[0] : null;

    /// <summary>
    /// Where a folder of a plain-file install lies on the disk, as Unity's <c>RegisterContentDirectory</c> needs. The
    /// folder stays until the loader is disposed or switched.
    /// </summary>
    /// <exception cref="NotInstalledException">One of the folder's files is not on the disk.</exception>
    public string FolderOf(string folder = "")
    {
        folder = folder.Replace('\\', '/').Trim('/');
        string? location = null;
        foreach (string name in List(folder))
        {
            location = FileOf(name) ?? throw new NotInstalledException(
                $"`{name}` is not installed as a plain file. Download a release that holds it, with its label.");
            for (int depth = Depth(PathOf(name)); depth > Depth(folder); depth--)
                location = Path.GetDirectoryName(location);
        }
        return location ?? throw new NotFoundException($"There is no folder `{folder}`.");
    }

    /// <summary>The names in a folder and all folders below it, sorted. By default it lists all.</summary>
    public IReadOnlyList<string> List(string folder = "") => Names(Native.baler_list, folder);

    /// <summary>The bare names of the files and folders that lie directly in a folder, sorted.</summary>
    public IReadOnlyList<string> Children(string folder = "") => Names(Native.baler_children, folder);

    /// <summary>Whether this is the root, or a folder with an asset in it or below it.</summary>
    public bool IsFolder(string name)
    {
        using var loader = Handle.Borrow();
        Native.baler_is_folder(loader, Utf8.Encode(name), out byte isFolder).Check();
        return isFolder != 0;
    }

    /// <summary>Every address, sorted.</summary>
    public IReadOnlyList<string> Addresses()
    {
        using var loader = Handle.Borrow();
        Native.baler_addresses(loader, out Id names).Check();
        return Utf8.TakeNames(names);
    }

    /// <summary>Every label, sorted.</summary>
    public IReadOnlyList<string> Labels()
    {
        using var loader = Handle.Borrow();
        Native.baler_labels(loader, out Id names).Check();
        return Utf8.TakeNames(names);
    }

    /// <summary>The names that carry a label, sorted.</summary>
    public IReadOnlyList<string> Labelled(string label) => Names(Native.baler_labelled, label);

    /// <summary>The paths of the assets that an asset refers to directly, which load with it.</summary>
    public IReadOnlyList<string> DependenciesOf(string name) => Names(Native.baler_dependencies, name);

    /// <summary>The names that an asset mentions for the game to load later, sorted.</summary>
    public IReadOnlyList<string> WeakDependenciesOf(string name) => Names(Native.baler_weak_dependencies, name);

    string[] Names(ByName function, string name) => Utf8.TakeNames(Call(function, name));

    static int Depth(string path) => path.Length == 0 ? 0 : path.Split('/').Length;
}
