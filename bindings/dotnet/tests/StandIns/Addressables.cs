using System;
using System.Collections.Generic;
using StandIns;
using UnityEngine.AddressableAssets.ResourceLocators;
using UnityEngine.ResourceManagement.ResourceLocations;

namespace UnityEngine.ResourceManagement.ResourceLocations
{
    public interface IResourceLocation
    {
        string InternalId { get; }

        string PrimaryKey { get; }
    }
}

namespace UnityEngine.AddressableAssets.ResourceLocators
{
    public interface IResourceLocator;
}

namespace UnityEngine.AddressableAssets
{
    public static class Addressables
    {
        public static Func<IResourceLocation, string> InternalIdTransformFunc
        {
            get => (Func<IResourceLocation, string>)Engine.Main.Transform;
            set => Engine.Main.Transform = value;
        }

        public static IEnumerable<IResourceLocator> ResourceLocators => Engine.Main.Locators;
    }
}
