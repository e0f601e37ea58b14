using System;
using System.ComponentModel;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading.Tasks;
using UnityEditor;
using Debug = UnityEngine.Debug;

namespace Baler.Unity.Editor
{
    /// <summary>Runs the baler command, and passes its messages to Unity's console.</summary>
    sealed class BalerCommand
    {
        readonly string program, folder;

        public BalerCommand(string program, string folder)
        {
            this.program = program;
            this.folder = folder;
        }

        // An editor that Unity Hub starts does not have the shell's PATH.
        public static string Find()
        {
            string home = Environment.GetFolderPath(Environment.SpecialFolder.UserProfile);
            string installed = Path.Combine(home, ".cargo", "bin", "baler");
            return Environment.GetEnvironmentVariable("BALER") ?? (File.Exists(installed) ? installed : "baler");
        }

        public void Run(params string[] arguments)
        {
            string line = string.Join(" ", arguments.Select(Quote));
            EditorUtility.DisplayProgressBar("Baler", "baler " + line, 0);
            try
            {
                using Process process = Start(line);
                // Both pipes are read at once, or a full one would stop the command.
                Task<string> output = process.StandardOutput.ReadToEndAsync();
                string messages = process.StandardError.ReadToEnd() + output.Result;
                process.WaitForExit();
                if (process.ExitCode != 0)
                    throw new InvalidOperationException($"baler {line} failed:\n{messages}");
                if (messages.Contains("warning:"))
                    Debug.LogWarning(messages);
                else
                    Debug.Log(messages);
            }
            finally
            {
                EditorUtility.ClearProgressBar();
            }
        }

        Process Start(string line)
        {
            try
            {
                return Process.Start(new ProcessStartInfo(program, line)
                {
                    WorkingDirectory = folder,
                    UseShellExecute = false,
                    CreateNoWindow = true,
                    RedirectStandardOutput = true,
                    RedirectStandardError = true,
                    StandardOutputEncoding = Encoding.UTF8,
                    StandardErrorEncoding = Encoding.UTF8,
                });
            }
            catch (Win32Exception failure)
            {
                throw new FileNotFoundException(
                    $"Could not run `{program}`. Install baler, or give its path in BALER or with -balerProgram.",
                    failure);
            }
        }

        // Backslashes are doubled only before a quote, as .NET splits a command line.
        static string Quote(string word) =>
            "\"" + Regex.Replace(word, @"(\\*)(""|$)", "$1$1$2").Replace("\"", "\\\"") + "\"";
    }
}
