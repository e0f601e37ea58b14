using StandIns;

namespace Baler.Tests;

/// <summary>Makes the stand-in's AssetBundles, in the shape that `baler build` gives Unity's output.</summary>
static class Bundles
{
    /// <summary>The bundle NAME holds "Assets/NAME.prefab", or else the scene "Assets/NAME.unity".</summary>
    public static Sandbox Bundle(this Sandbox box, string name, string[] needs, bool isScene = false)
    {
        string address = isScene ? $"Assets/{name}.unity" : Prefab(name);
        string content = $"{name}\n{(isScene ? "scene" : "asset")} {address}";
        box.Write("game/" + name, content + string.Concat(needs.Select(other => "\nneeds " + other)));
        box.Settings($"[[roots]]\ninclude = '/{name}'\naddress = '{address}'\nlabels = ['{name}']");
        foreach (string other in needs)
            box.Settings($"[[references]]\nfrom = '/{name}'\nto = '/{other}'");
        return box;
    }

    public static string Prefab(string bundle) => $"Assets/{bundle}.prefab";

    public static IEnumerable<string> Loaded(this Engine engine) => engine.Bundles.Select(bundle => bundle.name);

    public static T Finish<T>(this Engine engine, Task<T> task)
    {
        engine.Settle();
        True(task.IsCompleted, "the task is pending, though Unity has nothing left to do");
        return Await(task);
    }
}
