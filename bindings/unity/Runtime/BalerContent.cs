using System.IO;
using UnityEngine;

namespace Baler.Unity
{
    /// <summary>Where a Unity game keeps Baler's content. Call it on the main thread.</summary>
    public static class BalerContent
    {
        /// <summary>Makes an updater whose install lies in the game's persistent data.</summary>
        public static Updater CreateUpdater(string site, string publicKey, UpdaterOptions options = null)
        {
#if UNITY_EDITOR
            // The editor shares its persistent data with the desktop player, whose bundles may be for another platform.
            string name = "baler-editor-" + UnityEditor.EditorUserBuildSettings.activeBuildTarget;
#else
            string name = "baler";
#endif
            string folder = Path.Combine(Application.persistentDataPath, name);
#if UNITY_IOS && !UNITY_EDITOR
            // Apple rejects apps that back up content which can be downloaded again.
            Directory.CreateDirectory(folder);
            UnityEngine.iOS.Device.SetNoBackupFlag(folder);
#endif
            return new Updater(site, folder, publicKey, options);
        }

        /// <summary>
        /// A single-file build in StreamingAssets, for <see cref="UpdaterOptions.Shipped"/> or <c>Loader.Open</c>. On
        /// Android it lies inside the APK, and both read it there.
        /// </summary>
        public static string Shipped(string file = "assets.baler") => Application.streamingAssetsPath + "/" + file;
    }
}
