namespace Baler.Tests;

static class ApkTests
{
    /// <summary>
    /// Makes an APK with Info-ZIP, whose local headers are longer than its central ones, as zipalign's are.
    /// </summary>
    static string Apk(Sandbox box, string zipOptions)
    {
        LoaderTests.Game(box).Write("game/words.txt", "words").Publish("--single-file");
        box.Write("app/assets/assets.baler", File.ReadAllBytes(box["out/assets.baler"]));
        box.Write("app/assets/a.txt", "first");
        box.Run($"-q {zipOptions} ../base.apk assets/a.txt assets/assets.baler", "zip", "app");
        return $"jar:file://{box["base.apk"]}!/assets/assets.baler";
    }

    [Test]
    static void AStoredBuildIsReadInPlaceAndIsNotDownloaded(Sandbox box)
    {
        string url = Apk(box, "-0");
        using (var loader = Loader.Open(url.Replace(" ", "%20")))
            Equal("one", LoaderTests.Text(loader.Load("one")));
        box.Write("game/words.txt", "more words").Publish();
        using Updater updater = box.Updater(new UpdaterOptions { Shipped = url });
        using (Update update = Await(updater.CheckAsync()))
        {
            True(update.Size < 100_000, "the shipped music would be downloaded");
            Await(update.DownloadAsync());
        }
        using Loader updated = updater.Open();
        Equal("more words", LoaderTests.Text(updated.Load("words.txt")));
        updated.Load("music.bin").Dispose();
        Throws<NotFoundException>(() => Loader.Open(url + "2"), "assets.baler2");
    }

    [Test]
    static void ADeflatedOrDamagedApkSaysWhatIsWrong(Sandbox box)
    {
        string url = Apk(box, "-9");
        Throws<BalerException>(() => Loader.Open(url), "\".baler\" to noCompress");
        box.Write("base.apk", Sandbox.Noise(70_000));
        Throws<DamagedException>(() => Loader.Open(url), "base.apk");
    }
}
