using System;
using System.Linq;
using UnityEngine;
using UnityEngine.AddressableAssets;
using UnityEngine.ResourceManagement.ResourceLocations;

namespace Baler.Unity
{
    /// <summary>Makes Addressables load its remote content from Baler's install.</summary>
    public static class BalerAddressables
    {
        static Func<IResourceLocation, string> installed;

        /// <summary>
        /// Call it once, before the game first uses Addressables and after it sets any InternalIdTransformFunc of its
        /// own. The loader's release is then used until the game ends.
        /// </summary>
        public static void Use(Loader loader)
        {
            Func<IResourceLocation, string> previous = Addressables.InternalIdTransformFunc;
            if (Addressables.ResourceLocators.Any() || (previous != null && previous == installed))
            {
                throw new InvalidOperationException(
                    "Addressables already has a catalog or a release, which may not fit this one's bundles. " +
                    "Call BalerAddressables.Use once, before anything else uses Addressables.");
            }
            var map = new AddressablesMap(loader, Debug.LogError);
            Addressables.InternalIdTransformFunc = installed = location =>
            {
                string file = map.Resolve(location.InternalId, location.PrimaryKey);
                if (file != null || previous == null)
                    return file ?? location.InternalId;
                // The game's own function may be what turns a placeholder into the URL.
                string transformed = previous(location);
                return map.Resolve(transformed, location.PrimaryKey) ?? transformed;
            };
        }
    }
}
