using System;
using Baler.Interop;

namespace Baler;

/// <summary>The signed facts of a release. A text is empty where the release has none.</summary>
public sealed class Release
{
    delegate Status Fact(Id info, out IntPtr text);

    /// <summary>Copies the native facts, and releases them.</summary>
    internal Release(Id info)
    {
        string Read(Fact fact)
        {
            fact(info, out IntPtr text).Check();
            return Utf8.Decode(text);
        }
        try
        {
            Native.baler_info_sequence(info, out ulong sequence).Check();
            Sequence = (long)sequence;
            Name = Read(Native.baler_info_name);
            Notes = Read(Native.baler_info_notes);
            Commit = Read(Native.baler_info_commit);
            Game = Read(Native.baler_info_game);
            Target = Read(Native.baler_info_target);
            AbandonReason = Read(Native.baler_info_reason);
        }
        finally
        {
            Native.baler_info_release(info);
        }
    }

    /// <summary>Its number in its channel.</summary>
    public long Sequence { get; }

    /// <summary>Its version name, from <c>publish --name</c>.</summary>
    public string Name { get; }

    /// <summary>Its release notes, from <c>publish --notes</c>.</summary>
    public string Notes { get; }

    /// <summary>The commit that it was built from.</summary>
    public string Commit { get; }

    /// <summary>Its game's name, from <c>[game] name</c>.</summary>
    public string Game { get; }

    /// <summary>The <c>--target</c> that it was built for.</summary>
    public string Target { get; }

    /// <summary>Why this install abandoned it, if it did.</summary>
    public string AbandonReason { get; }
}
