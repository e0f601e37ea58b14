using System.Collections.Generic;
using Baler.Interop;

namespace Baler;

/// <summary>What to download. An install remembers each selection, and keeps them all up to date.</summary>
public sealed class Selection
{
    /// <summary>The labels whose assets are wanted, or null for every asset.</summary>
    public IEnumerable<string>? Labels { get; set; }

    /// <summary>Preferences as for <see cref="Loader.SetVariants"/>, or null for all variants.</summary>
    public IEnumerable<string>? Variants { get; set; }

    /// <summary>Whether to forget the selections of earlier checks.</summary>
    public bool Only { get; set; }

    /// <summary>Whether to read every installed byte first, and download again what is damaged.</summary>
    public bool Repair { get; set; }

    /// <summary>Selects the assets with these labels, and all that loads with them.</summary>
    public static Selection Of(params string[] labels) => new() { Labels = labels };

    internal NativeSelection ToNative(NativeStrings strings)
    {
        var native = new NativeSelection { Flags = (Only ? Flag.SelectOnly : 0) | (Repair ? Flag.Repair : 0) };
        if (Labels != null)
            native.Labels = strings.AddList(Labels, out native.LabelCount);
        if (Variants != null)
            native.Variants = strings.AddList(Variants, out native.VariantCount);
        return native;
    }
}
