using Baler.Unity;
using Baler.Unity.Editor;
using StandIns;

namespace Baler.Tests;

static class EditorTests
{
    static Sandbox Asset(Sandbox box, string name, char guid) =>
        box.Write("Assets/" + name, "%YAML 1.1\n--- !u!1 &1\n" + name)
        .Write($"Assets/{name}.meta", $"fileFormatVersion: 2\nguid: {new string(guid, 32)}\nNativeFormatImporter:\n");

    [Test]
    static void OneCommandPlansBuildsAndShipsNoStaleBundle(Sandbox box)
    {
        using var engine = new Engine(box.Root);
        box.Write("ProjectSettings/ProjectVersion.txt", "").Write("Packages/manifest.json", "{}");
        box.Write("baler.toml", "[build]\nstrategy = 'per-asset'");
        Asset(Asset(box, "Cave.unity", 'a'), "Hall.unity", 'b');
        string Shipped(string output)
        {
            using var loader = Loader.Open(output);
            return string.Join(
                " ", loader.List().Where(name => name.StartsWith("assets-") && !name.EndsWith(".manifest")));
        }
        Equal("assets-cave assets-hall", Shipped(new BalerBuild().Run()));
        File.Delete(box["Assets/Hall.unity"]);
        File.Delete(box["Assets/Hall.unity.meta"]);
        string[] words =
            ["Unity", "-batchmode", "-balerPrevious", "Builds/Baler/linux", "-balerSingleFile", "Builds/a \"b\".baler"];
        Equal(box["Builds/Baler/linux"], BalerBuild.FromCommandLine(words).Run());
        Equal("assets-cave", Shipped(box["Builds/a \"b\".baler"]));

        using var shipped = Loader.Open(box["Builds/a \"b\".baler"]);
        using var bundles = new AssetBundleLoader(shipped);
        True(engine.Finish(bundles.LoadSceneAsync("Assets/Cave.unity")).isLoaded);
        Lists("", engine.Errors);
    }

    [Test]
    static void AFailureThrowsSoThatBatchModeFails(Sandbox box)
    {
        using var engine = new Engine(box.Root);
        Asset(box, "Cave.unity", 'a').Write("baler.toml", "[nonsense]");
        Throws<InvalidOperationException>(() => new BalerBuild().Run(), "nonsense");
        Throws<FileNotFoundException>(() => new BalerBuild { Program = box["absent"] }.Run(), "-balerProgram");
        Throws<ArgumentException>(() => BalerBuild.FromCommandLine(["-balerOutptu", "x"]), "-balerOutptu");
    }
}
