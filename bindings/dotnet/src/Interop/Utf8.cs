using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Baler.Interop;

/// <summary>Converts strings, which the runtimes' own marshalling would pass in the system's code page.</summary>
internal static unsafe class Utf8
{
    public static byte[] Encode(string text)
    {
        if (text == null)
            throw new ArgumentNullException(nameof(text));
        if (text.IndexOf('\0') >= 0)
            throw new ArgumentException("A name or path cannot hold a zero character.");
        var bytes = new byte[Encoding.UTF8.GetByteCount(text) + 1];
        Encoding.UTF8.GetBytes(text, 0, text.Length, bytes, 0);
        return bytes;
    }

    public static string Decode(IntPtr text)
    {
        int length = 0;
        while (((byte*)text)[length] != 0)
            length++;
        return Encoding.UTF8.GetString((byte*)text, length);
    }

    /// <summary>Copies a string to memory that the caller frees with FreeHGlobal.</summary>
    public static IntPtr Allocate(string text)
    {
        byte[] bytes = Encode(text);
        IntPtr copy = Marshal.AllocHGlobal(bytes.Length);
        Marshal.Copy(bytes, 0, copy, bytes.Length);
        return copy;
    }

    /// <summary>Copies a native list of names, and releases it.</summary>
    public static string[] TakeNames(Id names)
    {
        try
        {
            Native.baler_names_count(names, out nuint count).Check();
            var texts = new string[(int)count];
            for (int index = 0; index < texts.Length; index++)
            {
                Native.baler_names_get(names, (nuint)index, out IntPtr text).Check();
                texts[index] = Decode(text);
            }
            return texts;
        }
        finally
        {
            Native.baler_names_release(names);
        }
    }
}

/// <summary>Holds the strings that a struct or a list points to, for the length of one call.</summary>
internal sealed class NativeStrings : IDisposable
{
    readonly List<IntPtr> allocations = [];

    public IntPtr Add(string? text) => text == null ? IntPtr.Zero : Own(Utf8.Allocate(text));

    /// <summary>Gives a pointer that is not null even for an empty list, since null means "everything".</summary>
    public IntPtr AddList(IEnumerable<string> texts, out nuint count)
    {
        var pointers = new List<IntPtr>();
        foreach (string text in texts ?? throw new ArgumentNullException(nameof(texts)))
            pointers.Add(Own(Utf8.Allocate(text)));
        IntPtr list = Own(Marshal.AllocHGlobal((pointers.Count + 1) * IntPtr.Size));
        Marshal.Copy(pointers.ToArray(), 0, list, pointers.Count);
        count = (nuint)pointers.Count;
        return list;
    }

    public void Dispose() => allocations.ForEach(Marshal.FreeHGlobal);

    IntPtr Own(IntPtr allocation)
    {
        allocations.Add(allocation);
        return allocation;
    }
}
