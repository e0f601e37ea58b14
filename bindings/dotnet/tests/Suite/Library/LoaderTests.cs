using System.Runtime.InteropServices;
using System.Text;

namespace Baler.Tests;

static class LoaderTests
{
    static readonly byte[] Music = Sandbox.Noise(1_300_000);

    public static Sandbox Game(Sandbox box) => box
        .Write("game/levels/one.txt", "one").Write("game/levels/two.txt", "two").Write("game/art/石.txt", "stone")
        .Write("game/music.bin", Music).Write("game/empty.txt", "")
        .Settings("[[references]]\nfrom = 'levels/one.txt'\nto = 'art/*'")
        .Settings("[[references]]\nfrom = 'levels/one.txt'\nto = 'levels/two.txt'\nweak = true")
        .Settings("[[roots]]\ninclude = 'levels/*'\nlabels = ['levels']\naddress = '{stem}'")
        .Settings("[[groups]]\nname = 'sound'\ninclude = 'music.bin'");

    /// <summary>Gives an asset's text, and disposes it.</summary>
    public static string Text(Asset asset)
    {
        using (asset)
            return Encoding.UTF8.GetString(asset.ToArray());
    }

    [Test]
    static void AnAssetLoadsWithItsDependenciesAndIsFreedWithThem(Sandbox box)
    {
        using var loader = Loader.Open(Game(box).Build());
        using (Asset level = loader.Load("one"))
        {
            Equal("levels/one.txt txt 3 False", $"{level.Path} {level.Format} {level.Length} {level.IsStale}");
            Lists("art/石.txt", level.Dependencies);
            Equal("stone", Text(level.GetDependency("art/石.txt")));
            Equal("2 8", $"{loader.Usage.Assets} {loader.Usage.HeldBytes}");
        }
        Equal(0L, loader.Usage.Assets);
        loader.SetMemoryBudget(100);
        Equal("two", Text(loader.Load("two")));
        Equal(3L, loader.Usage.CachedBytes);
    }

    [Test]
    static void NamesAreAnsweredWithoutLoading(Sandbox box)
    {
        using var loader = Loader.Open(Game(box).Build());
        True(loader.Contains("two") && !loader.Contains("three") && loader.FileOf("one") == null);
        Equal((long)Music.Length, loader.SizeOf("music.bin"));
        Equal("levels/one.txt", loader.PathOf("ONE"));
        Lists("levels", loader.Labels());
        Lists("levels/one.txt levels/two.txt", loader.Labelled("levels"));
        Lists("art/石.txt", loader.List("art"));
        Lists("art/石.txt", loader.DependenciesOf("one"));
        Lists("levels/two.txt", loader.WeakDependenciesOf("one"));
    }

    [Test]
    static void EachKindOfGroupLoadsNowOrInTheBackground(Sandbox box)
    {
        using var loader = Loader.Open(Game(box).Build());
        void Holds(string paths, params AssetGroup[] groups)
        {
            foreach (AssetGroup group in groups)
            {
                using (group)
                    Lists(paths, group.Select(asset => asset.Path));
            }
        }
        string[] names = ["two", "empty.txt"];
        Holds("levels/two.txt empty.txt", loader.LoadAll(names), Await(loader.LoadAllAsync(names)));
        Holds("levels/one.txt levels/two.txt", loader.LoadLabel("levels"), Await(loader.LoadLabelAsync("levels")));
        Holds("art/石.txt", loader.LoadFolder("art"), Await(loader.LoadFolderAsync("art")));
        Holds("music.bin", loader.LoadBundle("sound"), Await(loader.LoadBundleAsync("sound")));
        Holds("", loader.LoadAll([]));
    }

    [Test]
    static void AStreamSeeksAndOutlivesItsLoader(Sandbox box)
    {
        Stream stream;
        using (var loader = Loader.Open(Game(box).Build()))
            stream = loader.OpenStream("music.bin");
        using (var reader = new BinaryReader(stream))
        {
            SameBytes(Music, reader.ReadBytes(Music.Length + 1));
            Equal(Music.Length - 1L, stream.Seek(-1, SeekOrigin.End));
            Equal((int)Music[Music.Length - 1], stream.ReadByte());
            stream.Position = 600_000;
            Equal(599_990L, stream.Seek(-10, SeekOrigin.Current));
            Equal(BitConverter.ToInt64(Music, 599_990), reader.ReadInt64());
            stream.Position = 1L << 33;
            True(stream.ReadByte() == -1 && stream.Position == 1L << 33);
            Throws<IOException>(() => stream.Seek(-1, SeekOrigin.Begin));
            Throws<ArgumentOutOfRangeException>(() => stream.Read(new byte[4], 2, 3));
        }
        True(!stream.CanRead);
        Throws<ObjectDisposedException>(() => stream.ReadByte());
    }

    [Test]
    static void BytesWithoutACopyOutliveTheirAsset(Sandbox box)
    {
        using var loader = Loader.Open(Game(box).Build());
        Asset asset = loader.Load("two");
        AssetBytes bytes = asset.BorrowBytes();
        Stream stream = asset.AsStream();
        asset.Dispose();
        Throws<ObjectDisposedException>(() => asset.ToArray());
        Equal("two", Marshal.PtrToStringAnsi(bytes.Pointer, (int)bytes.Length));
        bytes.Dispose();
        bytes.Dispose();
        Throws<ObjectDisposedException>(() => Marshal.ReadByte(bytes.Pointer));
        Equal(1L, loader.Usage.Assets);
        using (var reader = new StreamReader(stream))
            Equal("two", reader.ReadToEnd());
        Equal(0L, loader.Usage.Assets);
        using Asset empty = loader.Load("empty.txt");
        using Stream nothing = empty.AsStream();
        True(nothing.ReadByte() == -1 && empty.ToArray().Length == 0);
    }

    [Test]
    static void FailuresHaveTypesAndEachThreadGetsItsOwnMessage(Sandbox box)
    {
        Throws<BalerException>(() => Loader.Open(box["absent"]), "absent");
        Throws<DamagedException>(() => Loader.Open(Sandbox.Noise(100)));
        using var loader = Loader.Open(Game(box).Build(), new LoaderOptions { MaxAssetSize = 1000 });
        Throws<TooLargeException>(() => loader.Load("music.bin"));
        Throws<ArgumentException>(() => loader.Load("one\0.png"));
        Throws<ArgumentNullException>(() => loader.Load(null));
        Throws<NotFoundException>(() => Await(loader.LoadAsync("later")), "later");
        Task.WaitAll(new[] { "north", "south", "east" }.Select(name => Task.Run(() =>
        {
            for (int round = 0; round < 200; round++)
                Throws<NotFoundException>(() => loader.Load(name), name);
        })).ToArray());
    }

    [Test]
    static void ATaskReportsProgressAndCanBeCancelled(Sandbox box)
    {
        using var loader = Loader.Open(Game(box).Build(), new LoaderOptions { Threads = 0 });
        using var cancellation = new CancellationTokenSource();
        Task<Asset> cancelled = loader.LoadAsync("one", null, cancellation.Token);
        cancellation.Cancel();
        Equal(cancellation.Token, Throws<OperationCanceledException>(() => Await(cancelled)).CancellationToken);
        True(cancelled.IsCanceled);
        Throws<FormatException>(() => Await(loader.LoadAsync("one", new OnProgress(_ => throw new FormatException()))));

        float fraction = 0;
        Task<Asset> music = loader.LoadAsync("music.bin", new OnProgress(progress => fraction = progress.Fraction));
        True(!music.IsCompleted);
        True(loader.Work(1000) > 0);
        using (Asset asset = Await(music))
            SameBytes(Music, asset.ToArray());
        Equal(1f, fraction);

        Task<Asset> orphan = loader.LoadAsync("two");
        loader.Dispose();
        Throws<OperationCanceledException>(() => Await(orphan));
    }

    [Test]
    static void RequestsAreServedByPriority(Sandbox box)
    {
        using var loader = Loader.Open(Game(box).Build(), new LoaderOptions { Threads = 0 });
        using Request slow = loader.Request("music.bin", 5), urgent = loader.Request("two");
        Throws<InvalidOperationException>(() => urgent.GetAsset());
        urgent.SetPriority(9);
        while (!urgent.IsDone)
            loader.Work();
        True(!slow.IsDone && slow.Progress.Total == Music.Length);
        Equal("two", Text(urgent.GetAsset()));
        Task waiting = slow.WaitAsync();
        slow.Wait();
        Await(waiting);
        Request dropped = loader.Request("one");
        waiting = dropped.WaitAsync();
        dropped.Dispose();
        Throws<OperationCanceledException>(() => Await(waiting));
    }

    [Test]
    static void OverlaysVariantsAndReloadsChangeLaterLoads(Sandbox box)
    {
        Game(box).Write("game/voice/de/hi.txt", "hallo").Write("game/voice/en/hi.txt", "hello");
        box.Settings("[[variants]]\ninclude = 'voice/{locale}/**'\nname = 'voice/**'");
        box.Write("mod/levels/two.txt", "mod");
        box.Run("build mod -o mod-out");
        using var loader = Loader.Open(box.Build());
        loader.SetVariants("fr", "de");
        Equal("hallo", Text(loader.Load("voice/hi.txt")));
        Mount mod = loader.Mount(box["mod-out"], 1);
        Equal("mod", Text(loader.Load("levels/two.txt")));
        loader.Unmount(mod);
        using Asset old = loader.Load("two");
        box.Write("game/levels/two.txt", "second").Build();
        True(loader.Reload().Contains("levels/two.txt") && old.IsStale);
        Equal("second", Text(loader.Load("two")));
        True(loader.Switch(loader.BaseMount, box["mod-out"]).Contains("music.bin") && !loader.Contains("music.bin"));
    }

    [Test]
    static void LooseFilesOpenMountAndReload(Sandbox box)
    {
        using var loader = Loader.Open(Game(box).Build());
        loader.MountLoose(box.Write("mod/Levels/ONE.txt", "hard")["mod"], 1);
        Equal("hard", Text(loader.Load("one")));
        using var loose = Loader.OpenLoose(box["game"]);
        Lists("one.txt two.txt", loose.Children("levels"));
        True(loose.IsFolder("art") && !loose.IsFolder("music.bin"));
        box.Write("game/new.txt", "new");
        True(loose.Reload().Contains("new.txt"));
        Equal("new", Text(loose.Load("new.txt")));
    }

    [Test]
    static void AnEncryptedBuildNeedsItsKey(Sandbox box)
    {
        Game(box).Run("keygen --content -o content.key");
        box.Build("--content-key content.key --single-file");
        byte[] build = File.ReadAllBytes(box["out/assets.baler"]);
        Throws<ContentKeyException>(() => Loader.Open(build));
        using var loader = Loader.Open(
            build, new LoaderOptions { ContentKeys = { File.ReadAllText(box["content.key"]) } });
        Equal("one", Text(loader.Load("one")));
    }

    [Test]
    static void ATraceBecomesALabel(Sandbox box)
    {
        using (var loader = Loader.Open(Game(box).Build()))
        {
            loader.Trace(box["play.trace"]);
            loader.Mark("cave");
            loader.Load("two").Dispose();
        }
        using var rebuilt = Loader.Open(box.Build("--trace play.trace"));
        Lists("levels/two.txt", rebuilt.Labelled("cave"));
    }

    [Test]
    static void TheFinalizerReleasesForgottenHandles(Sandbox box)
    {
        string build = Game(box).Build();
        long before = Library.LiveHandles;
        OnAnotherThread(() =>
        {
            var loader = Loader.Open(build);
            loader.Load("one").AsStream();
            loader.LoadLabel("levels")[0].GetDependency("art/石.txt");
            loader.OpenStream("music.bin").ReadByte();
            loader.Request("music.bin");
            loader.Pin();
        });
        while (Library.LiveHandles > before)
            CollectGarbage();
    }

    [Test]
    static void TheContentManagerReadsFromTheBuild(Sandbox box)
    {
        using var loader = Loader.Open(box.Write("game/Fonts/Title.xnb", "glyphs").Build());
        var content = new BalerContentManager(null, loader);
        Equal("glyphs", content.Load<string>("Fonts\\Title"));
        Throws<Microsoft.Xna.Framework.Content.ContentLoadException>(
            () => content.Load<string>("Title.de"), "Title.de");
    }
}
