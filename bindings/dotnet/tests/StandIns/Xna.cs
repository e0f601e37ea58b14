using System;
using System.IO;

namespace Microsoft.Xna.Framework.Content;

/// <summary>MonoGame and FNA both read each asset through OpenStream. Here, an asset is its text.</summary>
public class ContentManager(IServiceProvider serviceProvider, string rootDirectory)
{
    public IServiceProvider ServiceProvider => serviceProvider;

    public string RootDirectory { get; set; } = rootDirectory;

    public virtual T Load<T>(string assetName)
    {
        using var reader = new StreamReader(OpenStream(assetName));
        return (T)(object)reader.ReadToEnd();
    }

    protected virtual Stream OpenStream(string assetName) =>
        File.OpenRead(Path.Combine(RootDirectory, assetName + ".xnb"));
}

public class ContentLoadException(string message, Exception innerException) : Exception(message, innerException);
