using System;
using System.Collections.Generic;
using System.Threading;
using Baler.Interop;

namespace Baler;

/// <summary>One build of one loader. It ends with <see cref="Loader.Unmount"/> or with its loader.</summary>
public sealed class Mount
{
    internal Mount(Id id) => Id = id;

    internal Id Id { get; }
}

public sealed partial class Loader
{
    int pins, changes;

    /// <summary>The mount of the build that the loader was opened on.</summary>
    public Mount BaseMount
    {
        get
        {
            using var loader = Handle.Borrow();
            Native.baler_base_mount(loader, out Id mount).Check();
            return new Mount(mount);
        }
    }

    /// <summary>
    /// Adds an overlay. Its assets hide those with the same names at a lower priority, or mounted earlier at the same
    /// one. The first build has priority 0. Assets that are loaded already stay as they are.
    /// </summary>
    public Mount Mount(string path, int priority = 0)
    {
        using var loader = BorrowToChange();
        Native.baler_mount(loader, Utf8.Encode(path), priority, out Id mount).Check();
        return new Mount(mount);
    }

    /// <summary>As <see cref="Mount(string, int)"/>, for a plain folder of loose files, such as a mod.</summary>
    public Mount MountLoose(string folder, int priority = 0)
    {
        using var loader = BorrowToChange();
        Native.baler_mount_loose(loader, Utf8.Encode(folder), priority, out Id mount).Check();
        return new Mount(mount);
    }

    /// <summary>Takes a build away from later loads.</summary>
    public void Unmount(Mount mount)
    {
        using var loader = BorrowToChange();
        Native.baler_unmount(loader, mount.Id).Check();
    }

    /// <summary>Puts another build in a mount's place, and returns the names to load again.</summary>
    public IReadOnlyList<string> Switch(Mount mount, string path)
    {
        using var loader = BorrowToChange();
        Native.baler_switch(loader, mount.Id, Utf8.Encode(path), out Id names).Check();
        return Utf8.TakeNames(names);
    }

    /// <summary>
    /// After a rebuild, switches each mount to its folder's new build, and returns the names to load again.
    /// </summary>
    public IReadOnlyList<string> Reload()
    {
        using var loader = BorrowToChange();
        Native.baler_reload(loader, out Id names).Check();
        return Utf8.TakeNames(names);
    }

    /// <summary>
    /// Gives a second owner of this loader, for an engine that reads the release's files by itself. Until that owner is
    /// disposed, the files stay on the disk and the mounts cannot change.
    /// </summary>
    internal Loader Pin()
    {
        var loader = Handle.Borrow();
        Interlocked.Increment(ref pins);
        Status Unpin(Id id)
        {
            Interlocked.Decrement(ref pins);
            loader.Dispose();
            return Status.Ok;
        }
        return new Loader(new Handle(loader, nameof(Loader), Unpin), authorizer);
    }

    internal Handle.Borrowed BorrowToChange()
    {
        if (Volatile.Read(ref pins) > 0)
        {
            throw new InvalidOperationException(
                "Unity still uses this loader's content, so changing it now would mix two releases. Release every " +
                "AssetBundle first. With Addressables, the new release is used from the game's next start.");
        }
        Interlocked.Increment(ref changes);
        return Handle.Borrow();
    }

    /// <summary>It rises whenever the mounts may have changed.</summary>
    internal int Changes => Volatile.Read(ref changes);
}
