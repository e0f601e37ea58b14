using System;
using System.IO;
using System.Linq;
using StandIns;
using UnityEngine;

namespace UnityEditor;

public enum BuildTarget { StandaloneOSX = 2, iOS = 9, Android = 13, StandaloneWindows64 = 19, StandaloneLinux64 = 24 }

[Flags]
public enum BuildAssetBundleOptions { None = 0, ChunkBasedCompression = 256 }

public struct AssetBundleBuild
{
    public string assetBundleName;
    public string[] assetNames;
    public string[] addressableNames;
}

public class DefaultAsset : UnityEngine.Object;

[AttributeUsage(AttributeTargets.Method)]
public sealed class MenuItem(string itemName) : Attribute
{
    public string menuItem = itemName;
}

public class EditorUserBuildSettings
{
    public static BuildTarget activeBuildTarget => BuildTarget.StandaloneLinux64;
}

public class EditorUtility
{
    public static void DisplayProgressBar(string title, string info, float progress) { }

    public static void ClearProgressBar() { }
}

public static class AssemblyReloadEvents
{
    public delegate void AssemblyReloadCallback();

    public static event AssemblyReloadCallback beforeAssemblyReload;

    /// <summary>For tests only.</summary>
    public static void Reload() => beforeAssemblyReload?.Invoke();
}

public sealed class AssetDatabase
{
    public static void SaveAssets() { }

    public static Type GetMainAssetTypeAtPath(string assetPath) =>
        File.Exists(Path.Combine(Engine.Main.Project, assetPath)) ? typeof(GameObject) : null;
}

public class BuildPipeline
{
    /// <summary>As in Unity, the folder must exist, and the bundles of earlier builds stay in it.</summary>
    public static AssetBundleManifest BuildAssetBundles(
        string outputPath, AssetBundleBuild[] builds, BuildAssetBundleOptions assetBundleOptions,
        BuildTarget targetPlatform)
    {
        void Write(string name, string content, string manifest)
        {
            File.WriteAllText(Path.Combine(outputPath, name), name + content);
            File.WriteAllText(
                Path.Combine(outputPath, name + ".manifest"), $"ManifestFileVersion: 0\nCRC: 0\n{manifest}");
        }
        foreach (AssetBundleBuild build in builds)
        {
            var lines = build.assetNames.Select(path => (path.EndsWith(".unity") ? "\nscene " : "\nasset ") + path);
            string assets = string.Concat(build.assetNames.Select(path => $"- {path}\n"));
            Write(build.assetBundleName, string.Concat(lines), $"Assets:\n{assets}Dependencies: []\n");
        }
        var infos = builds.Select(
            (build, index) => $"    Info_{index}:\n      Name: {build.assetBundleName}\n      Dependencies: {{}}\n");
        Write(Path.GetFileName(outputPath), "", "AssetBundleManifest:\n  AssetBundleInfos:\n" + string.Concat(infos));
        return new AssetBundleManifest { Names = builds.Select(build => build.assetBundleName).ToArray() };
    }
}
