using System.Reflection;
using System.Text.RegularExpressions;
using Baler.Interop;

namespace Baler.Tests;

/// <summary>
/// Compares the declarations with baler.h, which BALER_HEADER names. Both are reduced to the same words.
/// </summary>
static class HeaderTests
{
    // These hand the game's own objects and callbacks to C, or stand in for what .NET has already.
    const string ForC = @"(?i)baler_?(pool|instance|prefab|level|ticket|switch(ing|options)|phase|cull|seek_|"
        + @"stream_seek_from|set_log|(open_|mount_)?source|transport|get\b|response|in_callback|exhausted|create_f)";

    static readonly string Header =
        Regex.Replace(File.ReadAllText(Environment.GetEnvironmentVariable("BALER_HEADER")), "//.*", "");

    static readonly Dictionary<string, Type> Structs = new()
    {
        ["BalerBytes"] = typeof(NativeBytes),
        ["BalerOptions"] = typeof(NativeOptions),
        ["BalerProgress"] = typeof(ByteProgress),
        ["BalerRelease"] = typeof(NativeRelease),
        ["BalerSelection"] = typeof(NativeSelection),
        ["BalerUpdaterOptions"] = typeof(NativeUpdaterOptions),
        ["BalerUsage"] = typeof(MemoryUsage),
    };

    [Test]
    static void EveryFunctionIsBoundWithMatchingArguments(Sandbox _)
    {
        var declared = Matches(@"(?m)^([\w *]+?)(baler_\w+)\(([^)]*)\);", 2).Select(function =>
        {
            var arguments = function.Groups[3].Value.Split(',').Where(argument => argument != "void");
            var types = arguments.Select(argument => OfC(Regex.Replace(argument, @"\w+$", "")));
            return $"{OfC(function.Groups[1].Value)} {function.Groups[2]}({string.Join(",", types)})";
        }).ToList();
        var bound = typeof(Native).GetMethods(BindingFlags.Public | BindingFlags.Static).Select(method =>
        {
            var types = method.GetParameters().Select(parameter => Of(parameter.ParameterType));
            return $"{Of(method.ReturnType)} {method.Name}({string.Join(",", types)})";
        });
        Equal(Matches(@"(baler_\w+)\(", 1).Count(), declared.Count);
        Lists("", declared.Except(bound).Concat(bound.Except(declared)));
    }

    [Test]
    static void EveryStructHasMatchingFields(Sandbox _)
    {
        var structs = Matches(@"typedef struct (\w+) \{([^}]*)\}", 1).ToList();
        Lists("", Structs.Keys.Except(structs.Select(it => it.Groups[1].Value)));
        foreach (Match declared in structs)
        {
            var expected = Regex.Matches(declared.Groups[2].Value, @"([^;]+?)(\w+);").Cast<Match>()
                .Select(field => $"{OfC(field.Groups[1].Value)} {Plain(field.Groups[2].Value)}");
            if (!Structs.TryGetValue(declared.Groups[1].Value, out Type type))
            {
                Lists("64 id", expected);
                continue;
            }
            var fields = type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);
            Lists(string.Join(" ", expected), fields.Select(field => $"{Of(field.FieldType)} {Plain(field.Name)}"));
        }
    }

    [Test]
    static void EveryConstantHasItsValue(Sandbox _)
    {
        var declared = Matches(@"BALER_(\w+)(?: =)? (\d+)", 0)
            .Select(it => $"{Plain(it.Groups[1].Value)}={it.Groups[2]}");
        var bound = new[] { typeof(Flag), typeof(Status), typeof(Offer) }
            .SelectMany(type => type.GetFields(BindingFlags.Public | BindingFlags.Static))
            .Select(constant => $"{Plain(constant.Name)}={constant.GetRawConstantValue()}");
        SameSet(declared, bound);
    }

    [Test]
    static void ThePackageHasTheLibrarysVersion(Sandbox _) =>
        Equal(Library.Version.Split('-')[0], typeof(Loader).Assembly.GetName().Version.ToString(3));

    /// <summary>Leaves out the matches whose name, in the given group, is only for C.</summary>
    static IEnumerable<Match> Matches(string pattern, int name) =>
        Regex.Matches(Header, pattern).Cast<Match>().Where(match => !Regex.IsMatch(match.Groups[name].Value, ForC));

    static string Plain(string name) => Regex.Replace(name, "k__BackingField|[_<>]", "").ToLowerInvariant();

    static string OfC(string declared) => Regex.Replace(declared, @"\b(const|struct)\b|\s", "") switch
    {
        "char**" when declared.Contains("*const") => "pointer",
        "char*" or "void*" or "uint8_t*" or "BalerAuthorize" or "BalerTransport*" => "pointer",
        var type when type.EndsWith("*") => "&" + OfC(type.Substring(0, type.Length - 1)),
        "bool" => "8",
        "int32_t" or "uint32_t" or "BalerStatus" or "BalerOffer" => "32",
        "uint64_t" => "64",
        "size_t" => "size",
        var type => Structs.TryGetValue(type, out Type bound) ? bound.Name : nameof(Id),
    };

    static string Of(Type type) => type.IsByRef ? "&" + Of(type.GetElementType())
        : type.IsEnum ? Of(Enum.GetUnderlyingType(type))
        : type.Name switch
        {
            "IntPtr" or "Byte[]" or "Byte*" => "pointer",
            "Byte" => "8",
            "Int32" or "UInt32" => "32",
            "Int64" or "UInt64" => "64",
            "UIntPtr" => "size",
            var name => name,
        };
}
