using System;
using System.Collections.Generic;
using System.Linq;

namespace Baler.Unity;

/// <summary>Unity also loads an asset by its file's name, with or without the extension.</summary>
public sealed class ShortNames(Loader loader)
{
    ILookup<string, string>? addresses;
    int changes;

    /// <summary>Gives a name of the bundle that holds the asset or the scene with this name.</summary>
    /// <exception cref="ArgumentException">The name is short, and fits assets in several bundles.</exception>
    public string BundleOf(string name, bool isScene)
    {
        // A bundle's own path must not hide an asset of the same name in another bundle.
        if (loader.Contains(name) && !loader.PathOf(name).Equals(name, StringComparison.OrdinalIgnoreCase))
            return name;
        if (addresses == null || changes != loader.Changes)
        {
            changes = loader.Changes;
            addresses = loader.Addresses().SelectMany(ShortFormsOf)
                .ToLookup(form => form.Name, form => form.Address, StringComparer.OrdinalIgnoreCase);
        }
        var fitting = addresses[name].Where(it => it.EndsWith(".unity", StringComparison.Ordinal) == isScene).ToList();
        if (fitting.Select(loader.PathOf).Distinct().Skip(1).Any())
            throw new ArgumentException($"`{name}` may mean `{string.Join("` or `", fitting)}`. Give the whole path.");
        return fitting.FirstOrDefault() ?? name;
    }

    static IEnumerable<(string Name, string Address)> ShortFormsOf(string address)
    {
        string file = address.Substring(address.LastIndexOf('/') + 1);
        yield return (file, address);
        if (file.LastIndexOf('.') is > 0 and int dot)
            yield return (file.Substring(0, dot), address);
    }
}
