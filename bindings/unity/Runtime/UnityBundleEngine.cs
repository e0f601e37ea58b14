using System;
using UnityEngine;

namespace Baler.Unity
{
    /// <summary>
    /// Unity's calls for the bundle cache. Baler checked the bytes on their way in, so Unity gets no CRC.
    /// </summary>
    sealed class UnityBundleEngine : IBundleEngine<AssetBundle>
    {
        public AssetBundle Load(BundleSource source) => OrNull(
            source.File != null ? AssetBundle.LoadFromFile(source.File) : AssetBundle.LoadFromStream(source.Stream));

        public IBundleLoad<AssetBundle> StartLoad(BundleSource source) => new BundleLoad(source.File != null
            ? AssetBundle.LoadFromFileAsync(source.File)
            : AssetBundle.LoadFromStreamAsync(source.Stream));

        // Unload(false) would leave the assets behind, and the next load would make second copies of them.
        public void Unload(AssetBundle bundle)
        {
            if (bundle != null)
                bundle.Unload(true);
        }

        // Unity's == also counts a dead object as null, which generic code cannot see.
        static AssetBundle OrNull(AssetBundle bundle) => bundle == null ? null : bundle;

        sealed class BundleLoad : IBundleLoad<AssetBundle>
        {
            readonly AssetBundleCreateRequest request;

            public BundleLoad(AssetBundleCreateRequest request) => this.request = request;

            public void WhenDone(Action action) => request.completed += _ => action();

            public AssetBundle Finish() => OrNull(request.assetBundle);
        }
    }
}
