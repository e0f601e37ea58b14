using Baler.Unity;
using StandIns;
using GameObject = UnityEngine.GameObject;

namespace Baler.Tests;

/// <summary>
/// Drives the AssetBundle loader with random calls, over a random graph with cycles, against a model.
/// </summary>
sealed class ModelTests(Engine engine, AssetBundleLoader bundles, Dictionary<string, string[]> graph, Random random)
{
    const int BundleCount = 12, Steps = 3000;

    sealed class Pending
    {
        public string Bundle;
        public Task<AssetHandle<GameObject>> Task;
        public CancellationTokenSource Cancellation = new();
    }

    readonly List<Pending> pending = [];
    readonly List<KeyValuePair<string, AssetHandle<GameObject>>> held = [];
    readonly HashSet<string> outcomes = [];

    [Test]
    static void RandomLoadsAndReleasesKeepExactlyWhatIsNeeded(Sandbox sandbox)
    {
        for (int seed = 0; seed < 4; seed++)
        {
            var random = new Random(seed);
            var box = new Sandbox(sandbox[seed.ToString()]);
            var graph = new Dictionary<string, string[]>();
            for (int index = 0; index < BundleCount; index++)
            {
                // Most edges lead to a lower number, and the rest can close a cycle.
                var needs = new HashSet<string>();
                for (int count = random.Next(3); count > 0; count--)
                    needs.Add("b" + random.Next(random.Next(4) == 0 ? BundleCount : index));
                needs.Remove("b" + index);
                box.Bundle("b" + index, graph["b" + index] = needs.ToArray());
            }
            using var engine = new Engine(box.Root);
            using Loader loader = seed % 2 == 0 ? box.InstallPlainFiles() : Loader.Open(box.Build());
            using var bundles = new AssetBundleLoader(loader);
            new ModelTests(engine, bundles, graph, random).Run(seed);
        }
    }

    void Run(int seed)
    {
        for (int step = 0; step < Steps; step++)
        {
            try
            {
                Step("b" + random.Next(BundleCount));
                Check();
            }
            catch (Exception failure)
            {
                throw new Exception($"seed {seed}, step {step}", failure);
            }
        }
        SameSet(["loaded", "cancelled", "failed", "failed at once"], outcomes);
        Settle();
        held.ForEach(handle => handle.Value.Dispose());
        Lists("", engine.Loaded().Concat(bundles.Resident).Concat(engine.Errors));
    }

    void Step(string bundle)
    {
        switch (random.Next(16))
        {
            case < 2:
                LoadNow(bundle);
                break;
            case < 5:
                var load = new Pending { Bundle = bundle };
                load.Task = bundles.LoadAsync<GameObject>(Bundles.Prefab(bundle), load.Cancellation.Token);
                pending.Add(load);
                break;
            case < 10 when held.Count > 0:
                int index = random.Next(held.Count);
                held[index].Value.Dispose();
                held.RemoveAt(index);
                break;
            case 10 when pending.Count > 0:
                pending[random.Next(pending.Count)].Cancellation.Cancel();
                break;
            case 11:
                Settle();
                SameSet(Closure(held.Select(handle => handle.Key)), engine.Loaded());
                engine.Refused.Clear();
                if (random.Next(2) == 0 && !engine.Loaded().Contains(bundle))
                    engine.Refused.Add(bundle);
                break;
            default:
                engine.Frame(_ => random.Next(2) == 0);
                Collect();
                break;
        }
    }

    void LoadNow(string bundle)
    {
        if (!MustFail(bundle))
        {
            held.Add(new(bundle, bundles.Load<GameObject>(Bundles.Prefab(bundle))));
            return;
        }
        Throws<BalerException>(() => bundles.Load<GameObject>(Bundles.Prefab(bundle)), engine.Refused.Single());
        outcomes.Add("failed at once");
    }

    void Settle()
    {
        engine.Settle();
        Collect();
        Equal(0, pending.Count);
    }

    void Collect()
    {
        foreach (Pending load in pending.FindAll(load => load.Task.IsCompleted))
        {
            pending.Remove(load);
            string outcome = load.Task.IsCanceled ? "cancelled" : load.Task.IsFaulted ? "failed" : "loaded";
            string expected = MustFail(load.Bundle) ? "failed" : "loaded";
            Equal(load.Cancellation.IsCancellationRequested ? "cancelled" : expected, outcome);
            outcomes.Add(outcome);
            if (outcome == "loaded")
                held.Add(new(load.Bundle, load.Task.Result));
        }
    }

    void Check()
    {
        Lists("", engine.Errors);
        // The loader learns of a refusal only when Unity's event comes.
        SameSet(engine.Loaded().Except(engine.Refused), bundles.Resident.Except(engine.Refused));
        Lists("", Closure(held.Select(handle => handle.Key)).Except(engine.Loaded()));
        foreach (var handle in held)
            Equal(Bundles.Prefab(handle.Key), handle.Value.Asset != null ? handle.Value.Asset.name : "destroyed");
    }

    bool MustFail(string bundle) => Closure([bundle]).Overlaps(engine.Refused);

    HashSet<string> Closure(IEnumerable<string> roots)
    {
        var closure = new HashSet<string>(roots);
        for (int round = 0; round < BundleCount; round++)
            closure.UnionWith(closure.SelectMany(bundle => graph[bundle]).ToList());
        return closure;
    }
}
