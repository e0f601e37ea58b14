using static Baler.Tests.LoaderTests;

namespace Baler.Tests;

static class UpdaterTests
{
    [Test]
    static void ALoaderKeepsItsReleaseUntilItIsSwitched(Sandbox box)
    {
        Game(box).Settings("[game]\nname = 'moss'").Write("notes", "Neu: größer");
        box.Publish("--target linux", "--name 1.0 --notes notes");
        using Updater updater = box.Updater();
        Throws<NotInstalledException>(() => updater.Open());
        Equal(null, updater.Installed);
        using (Update update = Await(updater.CheckAsync()))
        {
            Release release = update.Release;
            Equal("Available 1 1.0 Neu: größer moss linux", string.Join(
                " ", update.Offer, release.Sequence, release.Name, release.Notes, release.Game, release.Target));
            long done = 0;
            Await(update.DownloadAsync(new OnProgress(progress => done = progress.Done)));
            Equal(update.Size, done);
        }
        using Loader loader = updater.Open();
        box.Write("game/levels/two.txt", "second").Publish("--target linux", "--name 1.1");
        Equal(Offer.Available, Await(updater.UpdateAsync()));
        Equal("1.1 two", $"{updater.Installed.Name} {Text(loader.Load("two"))}");
        True(updater.Switch(loader).Contains("levels/two.txt"));
        Equal("second", Text(loader.Load("two")));
        Equal(Offer.UpToDate, Await(updater.UpdateAsync(new Selection { Repair = true })));
    }

    [Test]
    static void OptionsReachTheNativeUpdater(Sandbox box)
    {
        Game(box).Publish("--target linux", "--channel beta --requires 7");
        box.Run("keygen -o other");
        Offer Check(UpdaterOptions options, string site = "site", string key = "key.pub")
        {
            options.Channel ??= "beta";
            using var updater = new Updater(box[site], box["install"], File.ReadAllText(box[key]), options);
            using Update update = Await(updater.CheckAsync());
            Equal(options.GameVersion < 7 ? 7L : null, update.NewerGameVersion);
            return update.Offer;
        }
        Equal(Offer.NeedsNewerGame, Check(new() { GameVersion = 6 }));
        Equal(Offer.Available, Check(new() { GameVersion = 7, SpareKey = box.Key }, key: "other.pub"));
        Equal(Offer.Available, Check(new() { GameVersion = 7, FallbackSite = box["site"] }, site: "game"));
        Throws<UntrustedException>(() => Check(new(), key: "other.pub"));
        Throws<UntrustedException>(() => Check(new() { GameVersion = 7, Target = "windows" }));
        Throws<NotFoundException>(() => Check(new() { Channel = "stable" }));
        Throws<ArgumentException>(() => Check(new(), key: "game/empty.txt"));
    }

    [Test]
    static void ALabelIsDownloadedAndTheRestComesOnDemand(Sandbox box)
    {
        Game(box).Publish();
        using (Updater updater = box.Updater())
        {
            Await(updater.UpdateAsync(Selection.Of()));
            using (Loader bare = updater.Open())
                Throws<BalerException>(() => bare.Load("one"), "not been downloaded");
            Await(updater.UpdateAsync(Selection.Of("levels")));
            using Loader partial = updater.Open();
            Equal("one", Text(partial.Load("one")));
            Throws<BalerException>(() => partial.Load("music.bin"));
        }
        using var server = new Server(box["site"], head => head.Contains("token"));
        Loader loader = null;
        OnAnotherThread(() =>
        {
            var options =
                new UpdaterOptions { FetchOnDemand = true, Authorize = request => request.Headers["X-Key"] = "token" };
            using Updater updater = box.Updater(options, server.Url);
            loader = updater.Open();
        });
        CollectGarbage();
        using (loader)
        using (Asset music = Await(loader.LoadAsync("music.bin")))
            Equal(loader.SizeOf("music.bin"), music.Length);
    }

    [Test]
    static void APausedDownloadCanBeCancelledDisposedOrResumed(Sandbox box)
    {
        Game(box).Publish();
        using Updater updater = box.Updater();
        // The limit keeps a download from ending before it is paused.
        updater.SetRateLimit(10_000);
        using var cancellation = new CancellationTokenSource();
        Update[] updates = [Await(updater.CheckAsync()), Await(updater.CheckAsync()), Await(updater.CheckAsync())];
        Array.ForEach(updates, update => update.IsPaused = true);

        Task cancelled = updates[0].DownloadAsync(null, cancellation.Token);
        cancellation.Cancel();
        Throws<OperationCanceledException>(() => Await(cancelled));
        Task disposed = updates[1].DownloadAsync();
        updates[1].Dispose();
        Throws<OperationCanceledException>(() => Await(disposed));
        Equal(null, updater.Installed);

        Task resumed = updates[2].DownloadAsync();
        updater.SetRateLimit(0);
        updates[2].IsPaused = false;
        Await(resumed);
        Equal(1L, updater.Installed.Sequence);
        Array.ForEach(updates, update => update.Dispose());
    }

    [Test]
    static void AuthorizeRenewsItsTokenAndSignsUrls(Sandbox box)
    {
        Game(box).Publish();
        using var server = new Server(box["site"], head => head.Contains("Bearer new") && head.Contains("signed=1 "));
        string token = "old";
        void Authorize(SiteRequest request)
        {
            GC.Collect();
            if (request.WasRefused)
                token = "new";
            request.Headers["Authorization"] = "Bearer " + token;
            request.Url += (request.Url.Contains("?") ? "&" : "?") + "signed=1";
        }
        using Updater updater = box.Updater(new UpdaterOptions { Authorize = Authorize }, server.Url);
        Equal(Offer.Available, Await(updater.UpdateAsync()));
    }

    [Test]
    static void AnExceptionInAuthorizeFailsTheCheckAndIsItsCause(Sandbox box)
    {
        Game(box).Publish();
        using var server = new Server(box["site"], _ => true);
        var thrown = new FormatException("not signed in");
        using Updater updater = box.Updater(new UpdaterOptions { Authorize = _ => throw thrown }, server.Url);
        Equal(thrown, Throws<BalerException>(() => Await(updater.CheckAsync())).InnerException);
        Throws<ArgumentException>(() => new SiteRequest("", false) { Headers = { ["A"] = "b\nC: d" } }.ToLines());
    }

    [Test]
    static void TheGameGoesBackToTheLastReleaseThatWorked(Sandbox box)
    {
        Game(box).Publish();
        using Updater updater = box.Updater();
        Await(updater.UpdateAsync());
        using (Loader first = updater.OpenOnTrial())
        {
            True(!updater.Abandon(first, "nothing to go back to"));
            updater.Confirm(first);
        }
        box.Write("game/levels/two.txt", "broken").Publish();
        Await(updater.UpdateAsync());
        using (Updater crashed = box.Updater())
            crashed.OpenOnTrial().Dispose();
        using Updater restarted = box.Updater();
        using Loader loader = restarted.OpenOnTrial();
        True(restarted.FailedStarts == 1 && restarted.Abandoned == null && restarted.Abandon(loader, "no menu"));
        True(restarted.Abandoned.AbandonReason.Contains("no menu"));
        restarted.Switch(loader);
        Equal("two", Text(loader.Load("two")));
        Equal(Offer.Abandoned, Await(restarted.UpdateAsync()));
        restarted.Retry();
        restarted.Switch(loader);
        Equal("broken", Text(loader.Load("two")));
    }

    [Test]
    static void AWholeGameHasAFolderAndKeepsThePlayersEdits(Sandbox box)
    {
        using Loader loader = Game(box).InstallPlainFiles();
        using Updater updater = box.Updater();
        Await(updater.RestoreAsync(loader));
        string folder = updater.GameFolder(loader);
        Equal(folder, loader.FolderOf());
        Equal(Path.Combine(folder, "levels"), loader.FolderOf("levels/"));
        updater.BeginPlay(loader);
        File.WriteAllText(loader.FileOf("two"), "the player's");
        updater.EndPlay(loader);
        box.Write("game/levels/two.txt", "second").Publish("--whole-game");
        Await(updater.UpdateAsync());
        updater.Switch(loader);
        Equal("second", File.ReadAllText(Path.Combine(updater.GameFolder(loader), "levels/two.txt")));
        Lists("the player's", updater.TakeDisplaced().Select(File.ReadAllText));
    }

    [Test]
    static void AFolderThatIsOnlyPartlyInstalledIsRefused(Sandbox box)
    {
        using Loader loader = Game(box).InstallPlainFiles(Selection.Of("levels"));
        True(File.Exists(Path.Combine(loader.FolderOf("levels"), "one.txt")));
        Throws<NotInstalledException>(() => loader.FolderOf());
        Throws<NotFoundException>(() => loader.FolderOf("absent"));
    }
}
