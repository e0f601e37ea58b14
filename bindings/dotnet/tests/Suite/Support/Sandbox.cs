using System.Diagnostics;
using System.Text;

namespace Baler.Tests;

/// <summary>A test's folder, with a project in "game" that the real command builds and publishes.</summary>
sealed class Sandbox(string root) : IDisposable
{
    public Sandbox() : this(Path.Combine(Path.GetTempPath(), "baler é " + Guid.NewGuid().ToString("N"))) =>
        Directory.CreateDirectory(Root);

    public string Root => root;

    public string Key => File.ReadAllText(this["key.pub"]);

    public string this[string path] => Path.Combine(root, path);

    public static byte[] Noise(int size)
    {
        var bytes = new byte[size];
        new Random(size).NextBytes(bytes);
        return bytes;
    }

    public Sandbox Write(string path, string text) => Write(path, Encoding.UTF8.GetBytes(text));

    public Sandbox Write(string path, byte[] content)
    {
        Directory.CreateDirectory(Path.GetDirectoryName(this[path]));
        File.WriteAllBytes(this[path], content);
        return this;
    }

    public Sandbox Settings(string toml)
    {
        Directory.CreateDirectory(this["game"]);
        File.AppendAllText(this["game/baler.toml"], toml + "\n");
        return this;
    }

    public string Build(string options = "")
    {
        Run($"build game -o out {options}");
        return this["out"];
    }

    public void Publish(string buildOptions = "", string options = "")
    {
        if (!File.Exists(this["key"]))
            Run("keygen -o key");
        Build(buildOptions);
        Run($"publish out --to site --key key {options}");
    }

    public Updater Updater(UpdaterOptions options = null, string site = null)
    {
        options ??= new UpdaterOptions();
        // A busy machine must not fail a test.
        options.Timeout = Timeout.InfiniteTimeSpan;
        return new Updater(site ?? this["site"], this["install"], Key, options);
    }

    /// <summary>Publishes the project as plain files, installs the selection, and opens it.</summary>
    public Loader InstallPlainFiles(Selection selection = null)
    {
        Publish("--whole-game");
        using Updater updater = Updater();
        Await(updater.UpdateAsync(selection));
        return updater.Open();
    }

    public string Run(string arguments, string program = null, string folder = "")
    {
        var start = new ProcessStartInfo(program ?? Environment.GetEnvironmentVariable("BALER"), arguments)
        {
            WorkingDirectory = this[folder],
            UseShellExecute = false,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        };
        using Process process = Process.Start(start);
        string messages = process.StandardError.ReadToEnd() + process.StandardOutput.ReadToEnd();
        process.WaitForExit();
        True(process.ExitCode == 0, $"{start.FileName} {arguments}: {messages}");
        return messages;
    }

    public void Dispose() => Directory.Delete(root, true);
}
