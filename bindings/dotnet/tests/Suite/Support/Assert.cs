namespace Baler.Tests;

static class Assert
{
    public static void True(bool condition, string message = "the condition is false")
    {
        if (!condition)
            throw new Exception(message);
    }

    public static void Equal(object expected, object actual) =>
        True(Equals(expected, actual), $"expected <{expected}>, but got <{actual}>");

    /// <summary>Compares a list with its items parted by spaces.</summary>
    public static void Lists(string expected, IEnumerable<string> actual) => Equal(expected, string.Join(" ", actual));

    public static void SameSet(IEnumerable<string> expected, IEnumerable<string> actual) =>
        Lists(string.Join(" ", new SortedSet<string>(expected)), new SortedSet<string>(actual));

    public static void SameBytes(byte[] expected, byte[] actual) =>
        Equal(Convert.ToBase64String(expected), Convert.ToBase64String(actual));

    public static T Throws<T>(Action action, string mentions = "") where T : Exception
    {
        try
        {
            action();
        }
        catch (T failure)
        {
            True(failure.Message.Contains(mentions), $"<{failure.Message}> does not mention <{mentions}>");
            return failure;
        }
        throw new Exception($"no {typeof(T).Name} was thrown");
    }

    /// <summary>
    /// Waits, and throws a task's own exception. A task that hangs is caught by the time limit of the run.
    /// </summary>
    public static T Await<T>(Task<T> task) => task.GetAwaiter().GetResult();

    public static void Await(Task task) => task.GetAwaiter().GetResult();

    /// <summary>Runs an action on a thread that then ends, so that no stack still points to what it made.</summary>
    public static void OnAnotherThread(Action action) =>
        Await(Task.Factory.StartNew(action, TaskCreationOptions.LongRunning));

    public static void CollectGarbage()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }
}

/// <summary>Unlike <see cref="Progress{T}"/>, it reports at once.</summary>
sealed class OnProgress(Action<ByteProgress> action) : IProgress<ByteProgress>
{
    public void Report(ByteProgress value) => action(value);
}
