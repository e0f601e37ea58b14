using System;
using System.Collections.Generic;
using System.IO;
using UnityEditor;
using UnityEngine;

namespace Baler.Unity.Editor
{
    /// <summary>Plans the project's AssetBundles, builds them, and makes a Baler build of them, in one step.</summary>
    public sealed class BalerBuild
    {
        /// <summary>The platform. The default is the editor's active one.</summary>
        public BuildTarget Target { get; set; } = EditorUserBuildSettings.activeBuildTarget;

        /// <summary>Unity's options. The default is LZ4, which loads quickly and patches well.</summary>
        public BuildAssetBundleOptions Options { get; set; } = BuildAssetBundleOptions.ChunkBasedCompression;

        /// <summary>
        /// The baler command. The default is the variable BALER, Cargo's install, or else the one on the PATH.
        /// </summary>
        public string Program { get; set; } = BalerCommand.Find();

        /// <summary>
        /// The folder to build into. The default is Builds/Baler/TARGET. Paths start at the project's folder.
        /// </summary>
        public string Output { get; set; }

        /// <summary>
        /// More arguments for the last <c>baler build</c>, such as <c>--previous</c> and <c>--config</c>.
        /// </summary>
        public IList<string> Arguments { get; } = new List<string>();

        /// <summary>
        /// The menu's command, which also suits -executeMethod. It reads -balerProgram, -balerOutput, -balerConfig,
        /// -balerPrevious, -balerChannel and -balerSingleFile from Unity's command line.
        /// </summary>
        [MenuItem("Assets/Build Baler Release")]
        public static void Build() => FromCommandLine(Environment.GetCommandLineArgs()).Run();

        /// <summary>Reads the settings that <see cref="Build"/> lists.</summary>
        public static BalerBuild FromCommandLine(IReadOnlyList<string> words)
        {
            var build = new BalerBuild();
            for (int index = 0; index < words.Count; index++)
            {
                string flag = words[index];
                if (!flag.StartsWith("-baler", StringComparison.OrdinalIgnoreCase))
                    continue;
                if (++index == words.Count)
                    throw new ArgumentException($"{flag} needs a value.");
                build.Set(flag, words[index]);
            }
            return build;
        }

        /// <summary>
        /// Runs the steps, and returns the build's folder. A failure throws, so batch mode exits with an error.
        /// </summary>
        public string Run()
        {
            string project = Path.GetDirectoryName(Application.dataPath), target = TargetName(Target);
            string work = Path.Combine(project, "Library", "Baler");
            string scanned = Path.Combine(work, "project"), plan = Path.Combine(work, "plan");
            string bundles = Path.Combine(work, Target.ToString());
            string output = Path.Combine(project, Output ?? Path.Combine("Builds", "Baler", target));
            var baler = new BalerCommand(Program, project);

            // Baler reads the files, not what the editor holds in memory.
            AssetDatabase.SaveAssets();
            baler.Run("build", project, "-o", scanned);
            baler.Run("export", "unity", scanned, "-o", plan);
            AssetBundleManifest built = BalerBundles.BuildPlan(Path.Combine(plan, "Editor"), bundles, Options, Target);
            DeleteStaleBundles(bundles, built);
            var last = new List<string> { "build", bundles, "-o", output, "--target", target };
            last.AddRange(Arguments);
            baler.Run(last.ToArray());
            return output;
        }

        void Set(string flag, string value)
        {
            switch (flag.ToLowerInvariant())
            {
                case "-balerprogram": Program = value; break;
                case "-baleroutput": Output = value; break;
                case "-balerconfig": Arguments.Add("--config=" + value); break;
                case "-balerprevious": Arguments.Add("--previous=" + value); break;
                case "-balerchannel": Arguments.Add("--channel=" + value); break;
                case "-balersinglefile": Arguments.Add("--single-file=" + value); break;
                default: throw new ArgumentException($"Baler has no option {flag}.");
            }
        }

        // Unity leaves the bundles of earlier plans in its folder, and they would ship.
        static void DeleteStaleBundles(string folder, AssetBundleManifest built)
        {
            var current = new HashSet<string>(built.GetAllAssetBundles()) { Path.GetFileName(folder), "BalerPlan" };
            foreach (string file in Directory.GetFiles(folder))
            {
                if (!current.Contains(Path.GetFileNameWithoutExtension(file)))
                    File.Delete(file);
            }
        }

        static string TargetName(BuildTarget target) => target switch
        {
            BuildTarget.StandaloneWindows64 => "windows",
            BuildTarget.StandaloneLinux64 => "linux",
            BuildTarget.StandaloneOSX => "macos",
            _ => target.ToString().ToLowerInvariant(),
        };
    }
}
