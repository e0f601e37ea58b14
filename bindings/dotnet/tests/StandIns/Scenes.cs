using System;
using System.Linq;
using StandIns;
using UnityEngine.Events;

namespace UnityEngine.SceneManagement;

public enum LoadSceneMode { Single, Additive }

public struct Scene
{
    internal Scene(SceneState state) => State = state;

    public string path => State.Path;

    public bool isLoaded => State.IsLoaded;

    internal SceneState State { get; }
}

public class SceneManager
{
    public static event UnityAction<Scene> sceneUnloaded;

    /// <summary>It counts the scenes that are still loading too.</summary>
    public static int sceneCount => Engine.Main.Scenes.Count;

    public static Scene GetSceneAt(int index) => new(Engine.Main.Scenes[index]);

    public static Scene GetActiveScene() => GetSceneAt(0);

    public static void MoveGameObjectToScene(GameObject go, Scene scene) => go.MoveTo(scene.State);

    /// <summary>Even this load ends only in the next frame.</summary>
    public static void LoadScene(string sceneName, LoadSceneMode mode) => LoadSceneAsync(sceneName, mode);

    public static AsyncOperation LoadSceneAsync(string sceneName, LoadSceneMode mode)
    {
        bool IsWanted(string path) => AssetBundle.IsNameOf(path, sceneName);
        AssetBundle bundle = Engine.Main.Bundles.Find(loaded => loaded.Listed("scene").Any(IsWanted));
        if (!Engine.Main.Require(bundle != null, $"no loaded bundle has the scene {sceneName}"))
            return null;
        var scene = new SceneState { Path = bundle.Listed("scene").First(IsWanted) };
        Engine.Main.Scenes.Add(scene);
        var operation = new AsyncOperation();
        operation.Start(() =>
        {
            bundle.RequireUsable();
            if (mode == LoadSceneMode.Single)
                Engine.Main.Scenes.Where(other => other.IsLoaded).ToList().ForEach(Unload);
            scene.IsLoaded = true;
        });
        return operation;
    }

    public static AsyncOperation UnloadSceneAsync(Scene scene)
    {
        var operation = new AsyncOperation();
        operation.Start(() => Unload(scene.State));
        return operation;
    }

    static void Unload(SceneState scene)
    {
        scene.IsLoaded = false;
        Engine.Main.Scenes.Remove(scene);
        Engine.Main.Objects.Where(inside => inside.scene.State == scene).ToList().ForEach(inside => inside.Die());
        sceneUnloaded?.Invoke(new Scene(scene));
    }
}
