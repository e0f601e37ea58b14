using Baler.Unity;
using StandIns;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Baler.Tests;

static class AssetBundleTests
{
    const string Bat = "Assets/bat.prefab", Cave = "Assets/cave.unity";

    static Sandbox Game(Sandbox box) => box.Bundle("fur", []).Bundle("bat", ["fur"]).Bundle("moth", ["fur"])
        .Bundle("cave", ["bat"], isScene: true).Bundle("hall", ["moth"], isScene: true);

    /// <summary>Runs a test on installed files, and checks that it broke no rule of Unity's.</summary>
    static void Play(Sandbox box, Action<Engine, AssetBundleLoader, Loader> test, Selection selection = null)
    {
        using Loader loader = Game(box).InstallPlainFiles(selection);
        using var engine = new Engine(box.Root);
        using (var bundles = new AssetBundleLoader(loader))
            test(engine, bundles, loader);
        Lists("", engine.Errors.Concat(engine.Loaded()));
    }

    [Test]
    static void DependenciesLoadFirstAndLoadsInFlightAreShared(Sandbox box) => Play(box, (engine, bundles, _) =>
    {
        var later = bundles.LoadAsync<GameObject>(Bat);
        using var now = bundles.Load<GameObject>("assets\\BAT.prefab");
        Lists("fur bat", engine.Loads);
        True(!engine.Bundles[0].IsFromStream && !later.IsCompleted);
        using var same = engine.Finish(later);
        Equal(now.Asset, same.Asset);
        now.Dispose();
        now.Dispose();
        Lists("fur bat", engine.Loaded());
        Throws<ObjectDisposedException>(() => now.Asset.ToString());
        Throws<InvalidOperationException>(() => OnAnotherThread(same.Dispose), "main thread");
        same.Dispose();
        using var again = engine.Finish(bundles.LoadBundleAsync("bat"));
        Lists("fur bat fur bat", engine.Loads);
    });

    [Test]
    static void AShortNameWorksUnlessItFitsSeveralBundles(Sandbox box)
    {
        string[] assets = ["Assets/Enemies/fur.prefab", "Assets/Enemies/Moth.prefab"];
        box.Write("game/enemies", "enemies" + string.Concat(assets.Select(asset => "\nasset " + asset)));
        Array.ForEach(assets, asset => box.Settings($"[[roots]]\ninclude = '/enemies'\naddress = '{asset}'"));
        box.Write("game/rats", "rats\nasset Assets/hall.prefab");
        Play(box.Settings("[[roots]]\ninclude = '/rats'\naddress = 'Assets/hall.prefab'"), (engine, bundles, _) =>
        {
            using var bat = bundles.Load<GameObject>("BAT.prefab");
            using var hall = engine.Finish(bundles.LoadAsync<GameObject>("hall"));
            Lists("fur bat rats", engine.Loaded());
            Throws<ArgumentException>(() => bundles.Load<GameObject>("moth"), "Assets/Enemies/Moth.prefab");
            Scene scene = engine.Finish(bundles.LoadSceneAsync("Hall"));
            Equal("Assets/hall.unity", scene.path);
            SceneManager.UnloadSceneAsync(scene);
            engine.Settle();
        });
    }

    [Test]
    static void AWrongNameOrTypeHoldsNothing(Sandbox box) => Play(box, (engine, bundles, _) =>
    {
        Throws<NotFoundException>(() => bundles.Load<GameObject>("Assets/rat.prefab"), "rat");
        Throws<NotFoundException>(() => bundles.Load<TextAsset>(Bat), "TextAsset");
        Throws<NotFoundException>(() => engine.Finish(bundles.LoadAsync<TextAsset>(Bat)), "TextAsset");
        Throws<ArgumentException>(() => bundles.Load<GameObject>(Cave), "LoadScene");
        Throws<NotFoundException>(() => bundles.LoadScene(Bat), "scene");
        Lists("", engine.Loaded());
    });

    [Test]
    static void ABundleThatWasNotDownloadedFailsHalfWayAndHoldsNothing(Sandbox box) => Play(box, (engine, bundles, _) =>
    {
        Throws<BalerException>(() => engine.Finish(bundles.LoadAsync<GameObject>("Assets/moth.prefab")), "moth");
        Lists("fur", engine.Loads);
        Lists("", engine.Loaded());
    }, Selection.Of("bat"));

    [Test]
    static void ASceneHoldsItsBundlesUntilUnityUnloadsIt(Sandbox box) => Play(box, (engine, bundles, _) =>
    {
        True(engine.Finish(bundles.LoadSceneAsync(Cave)).isLoaded);
        bundles.LoadScene(Cave);
        engine.Settle();
        Lists("fur bat cave", engine.Loads);
        Scene hall = engine.Finish(bundles.LoadSceneAsync("Assets/hall.unity"));
        Lists("fur moth hall", engine.Loaded());
        Scene cave = engine.Finish(bundles.LoadSceneAsync(Cave, LoadSceneMode.Additive));
        SceneManager.UnloadSceneAsync(hall);
        engine.Settle();
        Lists("fur bat cave", engine.Loaded());
        SceneManager.UnloadSceneAsync(cave);
        engine.Settle();
        Lists("", engine.Loaded());
    });

    [Test]
    static void TwoReleasesAreNeverMixed(Sandbox box) => Play(box, (engine, bundles, loader) =>
    {
        using Updater updater = box.Updater();
        var bat = bundles.Load<GameObject>(Bat);
        box.Write("game/moth", "moth2\nasset Assets/moth.prefab").Publish("--whole-game");
        Await(updater.UpdateAsync());
        Throws<InvalidOperationException>(() => updater.Switch(loader), "mix");
        using (var old = bundles.LoadBundle("moth"))
            Equal("moth", old.Asset.name);
        bat.Dispose();
        updater.Switch(loader);
        using var moth = bundles.LoadBundle("moth");
        Equal("moth2", moth.Asset.name);
    });

    [Test]
    static void LoadedFilesOutliveTheirLoaderAndAnUpdate(Sandbox box) => Play(box, (engine, bundles, loader) =>
    {
        using var bat = bundles.Load<GameObject>(Bat);
        string file = loader.FileOf("bat");
        loader.Dispose();
        box.Write("game/bat", "bat2").InstallPlainFiles().Dispose();
        True(File.Exists(file) && bat.Asset != null);
        Throws<ObjectDisposedException>(() => bundles.LoadBundle("moth"));
    });

    [Test]
    static void AScriptReloadUnloadsEverythingAndCancelsLoads(Sandbox box) => Play(box, (engine, bundles, _) =>
    {
        var moth = bundles.Load<GameObject>("Assets/moth.prefab");
        var bat = bundles.LoadAsync<GameObject>(Bat);
        UnityEditor.AssemblyReloadEvents.Reload();
        Lists("", engine.Loaded());
        Throws<OperationCanceledException>(() => engine.Finish(bat));
        Throws<ObjectDisposedException>(() => moth.Asset.ToString());
        Throws<ObjectDisposedException>(() => bundles.LoadBundle("bat"));
    });

    [Test]
    static void TheShippedSingleFileLoadsThroughStreams(Sandbox box)
    {
        Directory.CreateDirectory(box["Assets/StreamingAssets"]);
        Game(box).Publish("--whole-game --single-file=Assets/StreamingAssets/assets.baler");
        using var engine = new Engine(box.Root);
        using Updater updater = BalerContent.CreateUpdater(
            box["site"], box.Key, new() { Shipped = BalerContent.Shipped() });
        using Loader loader = updater.Open();
        using var bundles = new AssetBundleLoader(loader);
        using (engine.Finish(bundles.LoadAsync<GameObject>(Bat)))
            True(engine.Bundles.Count == 2 && engine.Bundles.All(bundle => bundle.IsFromStream));
        Lists("", engine.Errors);
    }

    [Test]
    static void APoolReusesInstancesAndSurvivesAChangeOfScene(Sandbox box) => Play(box, (engine, bundles, _) =>
    {
        var pool = new PrefabPool(bundles.Load<GameObject>(Bat), maxIdle: 1);
        pool.Prewarm(3);
        Equal(1, pool.IdleCount);
        GameObject first = pool.Rent(new Vector3(1, 2, 3), default);
        GameObject second = pool.Rent(default, default, first.transform);
        True(first.activeSelf && first.transform.position.y == 2 && second.transform.parent == first.transform);
        Equal("Boot", first.scene.path);
        second.transform.localScale = default;
        pool.Return(second);
        Throws<ArgumentException>(() => pool.Return(second), "returned already");
        pool.Return(first);
        engine.Frame();
        True(first == null && !second.activeSelf);

        engine.Finish(bundles.LoadSceneAsync("Assets/hall.unity"));
        True(pool.Rent(default, default) == second && second.transform.localScale.x == 1);
        Scene cave = engine.Finish(bundles.LoadSceneAsync(Cave));
        True(second == null);
        pool.Return(second);
        GameObject third = pool.Rent(default, default);
        pool.Dispose();
        engine.Frame();
        True(third == null);
        SceneManager.UnloadSceneAsync(cave);
        engine.Settle();
        Lists("", engine.Loaded());
    });
}
