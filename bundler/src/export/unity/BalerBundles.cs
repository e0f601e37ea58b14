// Written by `baler export unity`, which replaces any edit.
using System;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using UnityEditor;
using UnityEngine;

// Baler's Unity package holds this file too, under a name that cannot clash with an exported copy.
#if BALER_PACKAGE
namespace Baler.Unity.Editor
#else
namespace Baler
#endif
{
    /// <summary>Builds the AssetBundles that BalerPlan.json, beside this script, lays out.</summary>
    public static class BalerBundles
    {
        const string PlanFile = "BalerPlan.json";
        const int PlanVersion = 1;

        [Serializable]
        public class Plan
        {
            public int version;
            public PlannedBundle[] bundles;
        }

        [Serializable]
        public class PlannedBundle
        {
            public string assetBundleName;
            public string[] assetNames;
            public string[] addressableNames;
        }

#if !BALER_PACKAGE
        /// <summary>Builds for the active platform, into AssetBundles/PLATFORM. It also suits -executeMethod.</summary>
        [MenuItem("Assets/Build Baler Bundles")]
        public static void Build()
        {
            BuildTarget target = EditorUserBuildSettings.activeBuildTarget;
            string output = Path.Combine("AssetBundles", target.ToString());
            BuildInto(output, BuildAssetBundleOptions.ChunkBasedCompression, target);
        }

        public static AssetBundleManifest BuildInto(string output, BuildAssetBundleOptions options, BuildTarget target)
        {
            return BuildPlan(ScriptFolder(), output, options, target);
        }

        static string ScriptFolder([CallerFilePath] string script = "")
        {
            return Path.GetDirectoryName(script);
        }
#endif

        internal static AssetBundleManifest BuildPlan(
            string planFolder, string output, BuildAssetBundleOptions options, BuildTarget target)
        {
            string planPath = Path.Combine(planFolder, PlanFile);
            Plan plan = JsonUtility.FromJson<Plan>(File.ReadAllText(planPath));
            if (plan == null || plan.version != PlanVersion)
                throw new InvalidDataException(planPath + " is not a plan for this script; export again.");

            AssetBundleBuild[] builds = plan.bundles.Select(ToBuild).Where(it => it.assetNames.Length > 0).ToArray();
            // Unity names a bundle of its own after the folder.
            string folderName = new DirectoryInfo(output).Name.ToLowerInvariant();
            if (builds.Any(it => it.assetBundleName == folderName))
                throw new ArgumentException("A bundle is called " + folderName + ", so the output folder cannot be.");

            Directory.CreateDirectory(output);
            AssetBundleManifest manifest = BuildPipeline.BuildAssetBundles(output, builds, options, target);
            if (manifest == null)
                throw new InvalidOperationException("Unity could not build the bundles; the console says why.");
            File.Copy(planPath, Path.Combine(output, PlanFile), true);
            Debug.Log("Baler: built " + builds.Length + " bundles in " + output);
            return manifest;
        }

        static AssetBundleBuild ToBuild(PlannedBundle bundle)
        {
            int[] kept = Enumerable.Range(0, bundle.assetNames.Length).Where(i => CanBundle(bundle.assetNames[i])).ToArray();
            return new AssetBundleBuild
            {
                assetBundleName = bundle.assetBundleName,
                assetNames = kept.Select(i => bundle.assetNames[i]).ToArray(),
                addressableNames = kept.Select(i => bundle.addressableNames[i]).ToArray(),
            };
        }

        // Only Unity knows whether it has an importer for a file that had no .meta yet.
        static bool CanBundle(string path)
        {
            Type type = AssetDatabase.GetMainAssetTypeAtPath(path);
            if (type == null)
                throw new FileNotFoundException("The plan lists " + path + ", which is gone; build and export again.");
            if (type == typeof(DefaultAsset))
                Debug.LogWarning("Baler: left out " + path + ", whose type Unity does not load.");
            return type != typeof(DefaultAsset);
        }
    }
}
