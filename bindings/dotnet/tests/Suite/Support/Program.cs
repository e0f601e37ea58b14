using System.Reflection;

namespace Baler.Tests;

/// <summary>
/// Marks a static method that takes a <see cref="Sandbox"/>. It must dispose every handle that it makes.
/// </summary>
[AttributeUsage(AttributeTargets.Method)]
sealed class TestAttribute : Attribute
{
    /// <summary>The test leaves a handle to the finalizer on purpose.</summary>
    public bool Leaks { get; set; }
}

/// <summary>Runs the tests whose names hold the argument, or all. BALER names the command.</summary>
static class Program
{
    static int Main(string[] arguments)
    {
        switch (arguments.FirstOrDefault())
        {
            case "--reload":
                return DomainReload.Run(arguments[1]);
            case "--in-domain":
                return DomainReload.StartWork(site: arguments[1], folder: arguments[2], key: arguments[3]);
        }
        List<MethodInfo> tests = [];
        foreach (Type type in typeof(Program).Assembly.GetTypes())
        {
            tests.AddRange(type.GetMethods(BindingFlags.Static | BindingFlags.NonPublic)
                .Where(method => method.IsDefined(typeof(TestAttribute)))
                .Where(test => NameOf(test).Contains(arguments.FirstOrDefault() ?? "")));
        }
        int failures = tests.Count(test => !Passes(test));
        Console.WriteLine($"{tests.Count - failures} passed, {failures} failed");
        return failures == 0 && tests.Count > 0 ? 0 : 1;
    }

    static string NameOf(MethodInfo test) => $"{test.DeclaringType.Name}.{test.Name}";

    static bool Passes(MethodInfo test)
    {
        try
        {
            long before = Library.LiveHandles;
            using (var sandbox = new Sandbox())
                test.Invoke(null, [sandbox]);
            True(test.GetCustomAttribute<TestAttribute>().Leaks || Library.LiveHandles <= before, "a handle leaked");
            return true;
        }
        catch (Exception failure)
        {
            Console.WriteLine(
                $"FAILED {NameOf(test)}: {(failure as TargetInvocationException)?.InnerException ?? failure}");
            return false;
        }
    }
}
