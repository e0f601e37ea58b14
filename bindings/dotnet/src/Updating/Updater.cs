using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using Baler.Interop;

namespace Baler;

/// <summary>Keeps one folder up to date from one channel of a site. Any thread may use it.</summary>
public sealed partial class Updater : IDisposable
{
    readonly Handle handle;
    readonly Authorizer? authorizer;

    /// <summary>Makes an updater. Nothing is contacted or written yet.</summary>
    /// <param name="site">An http:// or https:// URL, or a folder.</param>
    /// <param name="folder">The install, which must hold nothing else.</param>
    /// <param name="publicKey">The text of the <c>.pub</c> file.</param>
    /// <param name="options">Other settings.</param>
    public Updater(string site, string folder, string publicKey, UpdaterOptions? options = null)
    {
        options ??= new UpdaterOptions();
        authorizer = options.Authorize == null ? null : new Authorizer(options.Authorize);
        using var strings = new NativeStrings();
        NativeUpdaterOptions native = options.ToNative(strings, authorizer);
        Native.baler_updater_new(
            Utf8.Encode(site), Utf8.Encode(folder), Utf8.Encode(publicKey), native, out Id id).Check();
        handle = new Handle(id, nameof(Updater), Native.baler_updater_release);
    }

    /// <summary>
    /// The release that <see cref="Open(LoaderOptions)"/> would open now, or null if that is the shipped build or
    /// nothing.
    /// </summary>
    public Release? Installed
    {
        get
        {
            using var updater = handle.Borrow();
            Status status = Native.baler_updater_installed(updater, out Id info);
            if (status == Status.NotInstalled)
                return null;
            status.Check();
            return new Release(info);
        }
    }

    /// <summary>Opens the installed release, or else the build that shipped. It needs no network.</summary>
    /// <exception cref="NotInstalledException">There is neither.</exception>
    public Loader Open(LoaderOptions? options = null) => Open(Native.baler_updater_open, options);

    /// <summary>Asks the site what is new, which installs nothing. By default, every asset is selected.</summary>
    public Task<Update> CheckAsync(
        Selection? selection = null, IProgress<ByteProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        if (cancellationToken.IsCancellationRequested)
            return Task.FromCanceled<Update>(cancellationToken);
        using var strings = new NativeStrings();
        using var updater = handle.Borrow();
        Native.baler_update_check(updater, (selection ?? new Selection()).ToNative(strings), out Id started).Check();
        var check = new UpdateJob(started, authorizer);
        return Poller.Watch(check, () => new Update(check), progress, cancellationToken);
    }

    /// <summary>Checks, and downloads whatever is available. It returns what the check found.</summary>
    public async Task<Offer> UpdateAsync(
        Selection? selection = null, IProgress<ByteProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        using Update update = await CheckAsync(selection, null, cancellationToken).ConfigureAwait(false);
        if (update.Offer == Offer.Available)
            await update.DownloadAsync(progress, cancellationToken).ConfigureAwait(false);
        return update.Offer;
    }

    /// <summary>
    /// Puts the release that <see cref="Open(LoaderOptions)"/> would open now in a mount's place, by default the base
    /// mount's. It returns the names to load again.
    /// </summary>
    public IReadOnlyList<string> Switch(Loader loader, Mount? mount = null)
    {
        using var updater = handle.Borrow();
        using var switched = loader.BorrowToChange();
        Native.baler_updater_switch(updater, switched, (mount ?? loader.BaseMount).Id, out Id names).Check();
        return Utf8.TakeNames(names);
    }

    /// <summary>
    /// Limits all its downloads together, also those that are running. Zero, the default, is no limit.
    /// </summary>
    public void SetRateLimit(long bytesPerSecond) =>
        handle.Call(updater => Native.baler_updater_set_rate_limit(updater, checked((ulong)bytesPerSecond)));

    /// <summary>Frees the updater. Its loaders and updates go on.</summary>
    public void Dispose() => handle.Dispose();

    delegate Status Opener(Id updater, in NativeOptions options, out Id loader);

    Loader Open(Opener open, LoaderOptions? options)
    {
        using var updater = handle.Borrow();
        Id id = updater;
        return Loader.Open(
            (in NativeOptions native, out Id loader) => open(id, native, out loader), options, authorizer);
    }

    void Call(Func<Id, Id, Status> function, Loader loader) => handle.Call(updater =>
    {
        using var borrowed = loader.Handle.Borrow();
        return function(updater, borrowed);
    });
}
