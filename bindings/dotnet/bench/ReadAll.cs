// Reads every asset of a build, as read_all.c does, and prints the seconds, the bytes and a sum of some of them.
using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.InteropServices;
using Baler;

var clock = Stopwatch.StartNew();
long size = 0, sum = 0;
var buffer = new byte[65536];
using (var loader = Loader.Open(args[1]))
{
    foreach (string name in loader.List())
    {
        if (args[0] == "stream")
        {
            using Stream stream = loader.OpenStream(name);
            for (int count; (count = stream.Read(buffer, 0, buffer.Length)) > 0; size += count)
                sum += buffer[0];
            continue;
        }
        using Asset asset = loader.Load(name);
        using AssetBytes bytes = asset.BorrowBytes();
        for (int at = 0; at < bytes.Length; at += 4096)
            sum += Marshal.ReadByte(bytes.Pointer, at);
        size += bytes.Length;
    }
}
Console.WriteLine(FormattableString.Invariant($"{clock.Elapsed.TotalSeconds} {size} {sum}"));
