using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using UnityEngine;
using UnityEngine.SceneManagement;
using Object = UnityEngine.Object;

namespace Baler.Unity
{
    /// <summary>
    /// Loads assets and scenes from AssetBundles, by the names that Unity built them under. It loads dependencies
    /// first, shares loads in flight, and unloads a bundle at its last release. Make one, and use it on the main
    /// thread.
    /// </summary>
    public sealed class AssetBundleLoader : IDisposable
    {
        readonly BundleCache<AssetBundle> cache;
        readonly ShortNames names;
        readonly Dictionary<Scene, BundleLease<AssetBundle>> scenes = new Dictionary<Scene, BundleLease<AssetBundle>>();

        /// <summary>Loads from a Baler build of Unity's output folder. It does not own the loader.</summary>
        public AssetBundleLoader(Loader loader)
        {
            cache = new BundleCache<AssetBundle>(loader, new UnityBundleEngine());
            names = new ShortNames(loader);
            SceneManager.sceneUnloaded += ReleaseScene;
#if UNITY_EDITOR
            // The editor would keep the bundles after play mode or a script reload, and refuse to load them again.
            Application.quitting += Dispose;
            UnityEditor.AssemblyReloadEvents.beforeAssemblyReload += Dispose;
#endif
        }

        /// <summary>The paths of the bundles that are loaded or loading.</summary>
        public IReadOnlyCollection<string> Resident => cache.Resident;

        /// <summary>Loads an asset now. It finishes any background load of the bundles that it needs.</summary>
        public AssetHandle<T> Load<T>(string name) where T : Object
        {
            BundleLease<AssetBundle> lease = cache.Load(names.BundleOf(name, isScene: false));
            try
            {
                return Hold<T>(lease, name, AssetsOf(lease, name).LoadAsset(UnityName(name), typeof(T)));
            }
            catch
            {
                lease.Dispose();
                throw;
            }
        }

        /// <summary>
        /// Loads an asset in the background. Await the task, since blocking on it would stop Unity for ever.
        /// </summary>
        public async Task<AssetHandle<T>> LoadAsync<T>(string name, CancellationToken cancellationToken = default)
            where T : Object
        {
            BundleLease<AssetBundle> lease = cache.StartLoad(names.BundleOf(name, isScene: false));
            try
            {
                await lease.WaitAsync(cancellationToken);
                // Unloading under this request would stall the main thread, so a cancellation waits for it.
                AssetBundleRequest request = AssetsOf(lease, name).LoadAssetAsync(UnityName(name), typeof(T));
                await Completion(request);
                await lease.WaitAsync(cancellationToken);
                return Hold<T>(lease, name, request.asset);
            }
            catch
            {
                lease.Dispose();
                throw;
            }
        }

        /// <summary>
        /// Loads a bundle by its path or by an asset in it, for sub-assets or to keep it across scenes.
        /// </summary>
        public AssetHandle<AssetBundle> LoadBundle(string name)
        {
            BundleLease<AssetBundle> lease = cache.Load(name);
            return new AssetHandle<AssetBundle>(lease, lease.Bundle);
        }

        /// <summary>As <see cref="LoadBundle"/>, in the background.</summary>
        public async Task<AssetHandle<AssetBundle>> LoadBundleAsync(
            string name, CancellationToken cancellationToken = default)
        {
            BundleLease<AssetBundle> lease = await LeaseAsync(name, cancellationToken);
            return new AssetHandle<AssetBundle>(lease, lease.Bundle);
        }

        /// <summary>
        /// Loads a scene, which is ready in the next frame. Its bundles are released when Unity unloads it.
        /// </summary>
        public Scene LoadScene(string path, LoadSceneMode mode = LoadSceneMode.Single) => StartScene(
            cache.Load(names.BundleOf(path, isScene: true)), path, () => SceneManager.LoadScene(UnityName(path), mode));

        /// <summary>
        /// As <see cref="LoadScene"/>, in the background. The token counts only until Unity starts on the scene.
        /// </summary>
        public async Task<Scene> LoadSceneAsync(
            string path, LoadSceneMode mode = LoadSceneMode.Single, CancellationToken cancellationToken = default)
        {
            BundleLease<AssetBundle> lease = await LeaseAsync(names.BundleOf(path, isScene: true), cancellationToken);
            AsyncOperation loading = null;
            Scene scene = StartScene(lease, path, () => loading = SceneManager.LoadSceneAsync(UnityName(path), mode));
            await Completion(loading);
            return scene;
        }

        /// <summary>
        /// Unloads every bundle, with its assets. Pending loads are cancelled, and handles become invalid.
        /// </summary>
        public void Dispose()
        {
            cache.Dispose();
            SceneManager.sceneUnloaded -= ReleaseScene;
#if UNITY_EDITOR
            Application.quitting -= Dispose;
            UnityEditor.AssemblyReloadEvents.beforeAssemblyReload -= Dispose;
#endif
        }

        async Task<BundleLease<AssetBundle>> LeaseAsync(string name, CancellationToken cancellationToken)
        {
            BundleLease<AssetBundle> lease = cache.StartLoad(name);
            try
            {
                await lease.WaitAsync(cancellationToken);
                return lease;
            }
            catch
            {
                lease.Dispose();
                throw;
            }
        }

        // Unity adds a scene to the end of its list as soon as the load starts. If it fails, Unity only logs an error.
        Scene StartScene(BundleLease<AssetBundle> lease, string path, Action start)
        {
            int count = SceneManager.sceneCount;
            if (lease.Bundle.isStreamedSceneAssetBundle)
                start();
            if (SceneManager.sceneCount == count)
            {
                lease.Dispose();
                throw new NotFoundException($"`{path}` is not the path of a scene in a bundle.");
            }
            Scene scene = SceneManager.GetSceneAt(SceneManager.sceneCount - 1);
            scenes.Add(scene, lease);
            return scene;
        }

        void ReleaseScene(Scene scene)
        {
            if (scenes.TryGetValue(scene, out BundleLease<AssetBundle> lease) && scenes.Remove(scene))
                lease.Dispose();
        }

        static AssetBundle AssetsOf(BundleLease<AssetBundle> lease, string name) =>
            lease.Bundle.isStreamedSceneAssetBundle
                ? throw new ArgumentException($"`{name}` is a scene, so load it with LoadScene.")
                : lease.Bundle;

        static AssetHandle<T> Hold<T>(BundleLease<AssetBundle> lease, string name, Object asset) where T : Object =>
            asset != null
                ? new AssetHandle<T>(lease, (T)asset)
                : throw new NotFoundException($"The bundle of `{name}` has no {typeof(T).Name} of that name.");

        // Both Baler and Unity ignore letter case, but only Baler takes backslashes.
        static string UnityName(string name) => name.Replace('\\', '/');

        static Task Completion(AsyncOperation operation)
        {
            var done = new TaskCompletionSource<AsyncOperation>(TaskCreationOptions.RunContinuationsAsynchronously);
            operation.completed += done.SetResult;
            return done.Task;
        }
    }
}
