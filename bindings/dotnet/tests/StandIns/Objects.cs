using System;
using System.IO;
using System.Linq;
using StandIns;
using UnityEngine.SceneManagement;

namespace UnityEngine
{
    public class Object
    {
        bool isDead;

        public string name { get; set; }

        public static bool operator ==(Object x, Object y) => ReferenceEquals(Living(x), Living(y));

        public static bool operator !=(Object x, Object y) => !(x == y);

        public static T Instantiate<T>(T original, Transform parent) where T : Object
        {
            Engine.Main.Require(original != null, "a destroyed prefab was instantiated");
            var instance = new GameObject(original.name + "(Clone)");
            instance.transform.SetParent(parent, false);
            return (T)(Object)instance;
        }

        /// <summary>The object lives until the end of the frame.</summary>
        public static void Destroy(Object obj) => Engine.Main.Doomed.Add((GameObject)obj);

        public static void DontDestroyOnLoad(Object target) => ((GameObject)target).MoveTo(Engine.Main.Persistent);

        public override bool Equals(object other) => ReferenceEquals(this, other);

        public override int GetHashCode() => base.GetHashCode();

        internal virtual void Die() => isDead = true;

        static Object Living(Object value) => value is { isDead: false } ? value : null;
    }

    public sealed class TextAsset : Object;

    public sealed class GameObject : Object
    {
        readonly Transform own;
        SceneState home;

        public GameObject(string name) : this(name, SceneManager.GetActiveScene().State) =>
            Engine.Main.Objects.Add(this);

        GameObject(string name, SceneState scene) => (this.name, home, own) = (name, scene, new Transform(this));

        public Transform transform =>
            this != null ? own : throw new InvalidOperationException($"{name} was destroyed.");

        public bool activeSelf { get; private set; } = true;

        public Scene scene => own.parent == null ? new Scene(home) : own.parent.gameObject.scene;

        public void SetActive(bool value) => transform.gameObject.activeSelf = value;

        internal static GameObject Prefab(string name) => new(name, null);

        internal void MoveTo(SceneState scene)
        {
            if (Engine.Main.Require(own.parent == null, "only a root object can move to another scene"))
                home = scene;
        }

        /// <summary>An object that loses its parent stays in that parent's scene.</summary>
        internal void KeepScene() => home = scene.State;

        internal override void Die()
        {
            base.Die();
            Engine.Main.Objects.Remove(this);
            Engine.Main.Objects.Where(other => ReferenceEquals(other.own.parent, own)).ToList().ForEach(
                child => child.Die());
        }
    }

    public class Transform : Object
    {
        internal Transform(GameObject owner) => gameObject = owner;

        public GameObject gameObject { get; }

        public Transform parent { get; private set; }

        public Vector3 position { get; set; }

        public Quaternion rotation { get; set; }

        public Vector3 localScale { get; set; } = new(1, 1, 1);

        public void SetParent(Transform parent, bool worldPositionStays)
        {
            gameObject.KeepScene();
            this.parent = parent;
        }

        public void SetPositionAndRotation(Vector3 position, Quaternion rotation) =>
            (this.position, this.rotation) = (position, rotation);
    }

    public struct Vector3(float x, float y, float z)
    {
        public float x = x, y = y, z = z;
    }

    public struct Quaternion;

    public class Application
    {
        public static event Action quitting;

        public static string dataPath => Path.Combine(Engine.Main.Project, "Assets");

        public static string streamingAssetsPath => Path.Combine(dataPath, "StreamingAssets");

        public static string persistentDataPath => Path.Combine(Engine.Main.Project, "Saves");

        internal static void Quit() => quitting?.Invoke();
    }

    public class Debug
    {
        public static void Log(object message) { }

        public static void LogWarning(object message) { }

        public static void LogError(object message) => Engine.Running.Errors.Add(message.ToString());
    }
}

namespace UnityEngine.iOS
{
    public sealed class Device
    {
        public static void SetNoBackupFlag(string path) =>
            Engine.Main.Require(Directory.Exists(path), "no such folder");
    }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction<T0>(T0 arg0);
}
