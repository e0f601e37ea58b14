using System;
using System.Collections.Generic;
using UnityEngine;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

namespace Baler.Unity
{
    /// <summary>Reuses the instances of one prefab, and keeps its bundles loaded. Use it on the main thread.</summary>
    public sealed class PrefabPool : IDisposable
    {
        readonly AssetHandle<GameObject> prefab;
        readonly int maxIdle;
        // It is inactive and outlives scenes, so the idle instances below it neither run nor get unloaded.
        readonly GameObject shelf;
        readonly Stack<GameObject> idle = new Stack<GameObject>();
        readonly HashSet<GameObject> rented = new HashSet<GameObject>();
        int sweepAt;
        bool isDisposed;

        /// <summary>
        /// Takes over the handle. Instances that are returned beyond <paramref name="maxIdle"/> are destroyed.
        /// </summary>
        public PrefabPool(AssetHandle<GameObject> prefab, int maxIdle = int.MaxValue)
        {
            this.prefab = prefab;
            this.maxIdle = maxIdle;
            shelf = new GameObject(prefab.Asset.name + " pool");
            shelf.SetActive(false);
            Object.DontDestroyOnLoad(shelf);
        }

        /// <summary>How many instances wait to be rented.</summary>
        public int IdleCount => idle.Count;

        /// <summary>Makes instances ahead of their use, until this many are idle.</summary>
        public void Prewarm(int count)
        {
            while (idle.Count < Math.Min(count, maxIdle))
                idle.Push(Create());
        }

        /// <summary>Gives an active instance, which is in its place before its OnEnable runs.</summary>
        public GameObject Rent(Vector3 position, Quaternion rotation, Transform parent = null)
        {
            Vector3 scale = prefab.Asset.transform.localScale;
            GameObject instance = null;
            // The game may have destroyed an instance after it returned it.
            while (instance == null)
                instance = idle.Count > 0 ? idle.Pop() : Create();
            instance.transform.SetParent(parent, false);
            if (parent == null)
                SceneManager.MoveGameObjectToScene(instance, SceneManager.GetActiveScene());
            instance.transform.SetPositionAndRotation(position, rotation);
            instance.transform.localScale = scale;
            ForgetDestroyed();
            rented.Add(instance);
            instance.SetActive(true);
            return instance;
        }

        /// <summary>
        /// Takes an instance back. One that was destroyed meanwhile, as by a change of scene, is ignored.
        /// </summary>
        public void Return(GameObject instance)
        {
            bool wasRented = rented.Remove(instance);
            if (instance == null || shelf == null || isDisposed)
                return;
            if (!wasRented)
                throw new ArgumentException($"`{instance.name}` is not from this pool, or was returned already.");
            instance.SetActive(false);
            instance.transform.SetParent(shelf.transform, false);
            if (idle.Count < maxIdle)
                idle.Push(instance);
            else
                Object.Destroy(instance);
        }

        /// <summary>
        /// Destroys every instance, rented ones too, since they would lose their assets. Then it releases the prefab.
        /// </summary>
        public void Dispose()
        {
            isDisposed = true;
            // An instance's OnDisable may call Return, which changes the set.
            foreach (GameObject instance in new List<GameObject>(rented))
            {
                if (instance == null)
                    continue;
                instance.SetActive(false);
                Object.Destroy(instance);
            }
            rented.Clear();
            idle.Clear();
            Object.Destroy(shelf);
            prefab.Dispose();
        }

        GameObject Create()
        {
            GameObject instance = Object.Instantiate(prefab.Asset, shelf.transform);
            instance.SetActive(false);
            return instance;
        }

        // Instances that go with their scene are never returned.
        void ForgetDestroyed()
        {
            if (rented.Count < sweepAt)
                return;
            rented.RemoveWhere(instance => instance == null);
            sweepAt = 2 * rented.Count + 16;
        }
    }
}
