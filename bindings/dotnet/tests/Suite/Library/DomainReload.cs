using System.Reflection;

namespace Baler.Tests;

/// <summary>
/// Unloads a domain with work in flight, as Unity's editor does. Only Mono's just-in-time mode has domains, so this is
/// a run of its own.
/// </summary>
static class DomainReload
{
    public static int Run(string folder)
    {
        var box = new Sandbox(folder);
        LoaderTests.Game(box).Publish();
        for (int round = 0; round < 3; round++)
        {
            using var requested = new ManualResetEventSlim();
            using var unloaded = new ManualResetEventSlim();
            // The check gets its answer only when its domain has gone.
            bool Accepts(string head)
            {
                requested.Set();
                unloaded.Wait();
                return false;
            }
            using var server = new Server(box["site"], Accepts);
            AppDomain scripts = AppDomain.CreateDomain("scripts");
            scripts.ExecuteAssembly(
                Assembly.GetExecutingAssembly().Location, ["--in-domain", server.Url, folder, box.Key]);
            requested.Wait();
            True(Library.LiveHandles > 0);
            AppDomain.Unload(scripts);
            unloaded.Set();
            Equal(0L, Library.LiveHandles);
        }
        using Updater updater = box.Updater();
        Equal(Offer.Available, Await(updater.UpdateAsync()));
        Console.WriteLine("3 domains unloaded");
        return 0;
    }

    public static int StartWork(string site, string folder, string key)
    {
        string install = Path.Combine(folder, "install");
        new Updater(site, install, key, new() { Authorize = _ => { } }).CheckAsync();
        var loader = Loader.Open(Path.Combine(folder, "out"), new LoaderOptions { Threads = 0 });
        loader.LoadAsync("music.bin");
        loader.Load("one").AsStream();
        loader.Pin();
        return 0;
    }
}
