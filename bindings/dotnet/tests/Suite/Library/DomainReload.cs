using System.Reflection;

namespace Baler.Tests;

/// <summary>
/// Unloads a domain with work in flight, as Unity's editor does. Only Mono's just-in-time mode has domains, so this is a
/// run of its own.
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
            using var unloading = new ManualResetEventSlim();
            // The refusal makes the updater ask for new credentials while the domain goes.
            bool Accepts(string head)
            {
                requested.Set();
                unloading.Wait();
                return false;
            }
            using var server = new Server(box["site"], Accepts);
            AppDomain scripts = AppDomain.CreateDomain("scripts");
            scripts.ExecuteAssembly(Assembly.GetExecutingAssembly().Location, ["--in-domain", server.Url, folder, box.Key]);
            requested.Wait();
            True(Library.LiveHandles > 0);
            unloading.Set();
            AppDomain.Unload(scripts);
            Equal(0L, Library.LiveHandles);
        }
        using Updater updater = box.Updater();
        Equal(Offer.Available, Await(updater.UpdateAsync()));
        Console.WriteLine("3 domains unloaded");
        return 0;
    }

    public static int StartWork(string site, string folder, string key)
    {
        // The callback outlasts the start of the unload, so an unload that did not wait for it would crash.
        var unloading = new ManualResetEventSlim();
        AppDomain.CurrentDomain.DomainUnload += (_, _) => unloading.Set();
        void Authorize(SiteRequest request)
        {
            if (request.WasRefused)
                unloading.Wait();
        }
        string install = Path.Combine(folder, "install");
        Throws<NotSupportedException>(() => new Updater(site, install, key, new() { Authorize = Authorize, FetchOnDemand = true }));
        new Updater(site, install, key, new() { Authorize = Authorize }).CheckAsync();
        var loader = Loader.Open(Path.Combine(folder, "out"), new LoaderOptions { Threads = 0 });
        loader.LoadAsync("music.bin");
        loader.Load("one").AsStream();
        loader.Pin();
        return 0;
    }
}
