using System;
using System.Collections.Generic;
using System.Text;

namespace Baler;

/// <summary>
/// A request that the updater is about to send, for <see cref="UpdaterOptions.Authorize"/> to change.
/// </summary>
public sealed class SiteRequest
{
    readonly string originalUrl;

    internal SiteRequest(string url, bool wasRefused) => (originalUrl, Url, WasRefused) = (url, url, wasRefused);

    /// <summary>Its URL, which can be replaced with a signed one.</summary>
    public string Url { get; set; }

    /// <summary>Whether the host has answered 401 or 403, so that a token should be renewed.</summary>
    public bool WasRefused { get; }

    /// <summary>The headers to add.</summary>
    public IDictionary<string, string> Headers { get; } = new Dictionary<string, string>();

    /// <summary>The form that the native library takes: a line for each header, and one for a new URL.</summary>
    internal string ToLines()
    {
        var lines = new StringBuilder();
        if (Url != originalUrl)
            lines.Append(OneLine(Url));
        foreach (var header in Headers)
            lines.Append(OneLine($"{header.Key}: {header.Value.Trim()}"));
        return lines.ToString();
    }

    static string OneLine(string text) => text.IndexOfAny(['\r', '\n']) < 0
        ? text + "\n"
        : throw new ArgumentException("A URL or a header cannot hold a line break.");
}
