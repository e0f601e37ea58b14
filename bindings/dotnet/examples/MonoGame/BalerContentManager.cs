using System;
using System.IO;
using Baler;
using Microsoft.Xna.Framework.Content;

/// <summary>Makes MonoGame or FNA read its .xnb files from a Baler build of the Content folder.</summary>
public sealed class BalerContentManager : ContentManager
{
    readonly Loader loader;

    public BalerContentManager(IServiceProvider services, Loader loader) : base(services, "Content")
    {
        this.loader = loader;
    }

    protected override Stream OpenStream(string assetName)
    {
        try
        {
            return loader.OpenStream(assetName + ".xnb");
        }
        catch (NotFoundException failure)
        {
            // MonoGame catches this type when it tries an asset's localized names.
            throw new ContentLoadException("The build has no " + assetName + ".xnb.", failure);
        }
    }
}
