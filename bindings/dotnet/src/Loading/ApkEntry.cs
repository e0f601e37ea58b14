using System;
using System.IO;
using System.Text;

namespace Baler;

/// <summary>Where a file lies inside an APK, or any other zip archive that stores it uncompressed.</summary>
internal sealed class ApkEntry(string archive, long offset, long size)
{
    const string Scheme = "jar:file://";
    const uint EndSignature = 0x06054b50, CentralSignature = 0x02014b50, LocalSignature = 0x04034b50;
    const int EndSize = 22, LocalSize = 30;

    public string Archive => archive;

    public long Offset => offset;

    public long Size => size;

    /// <summary>Finds the file that a <c>jar:file://ARCHIVE!/NAME</c> URL names. Any other path gives null.</summary>
    public static ApkEntry? Find(string? url)
    {
        if (url == null || !url.StartsWith(Scheme, StringComparison.Ordinal))
            return null;
        int separator = url.IndexOf("!/", StringComparison.Ordinal);
        if (separator < 0)
            throw new ArgumentException($"`{url}` names no file inside the archive.");
        string archive = url.Substring(Scheme.Length, separator - Scheme.Length), name = url.Substring(separator + 2);
        // Unity does not escape the path, but Java does.
        if (!File.Exists(archive))
            (archive, name) = (Uri.UnescapeDataString(archive), Uri.UnescapeDataString(name));
        using var zip = new BinaryReader(File.OpenRead(archive));
        try
        {
            return Find(zip, archive, name);
        }
        catch (Exception failure) when (failure is EndOfStreamException or InvalidDataException)
        {
            throw new DamagedException($"`{archive}` is not an APK that can be read: {failure.Message}", failure);
        }
    }

    static ApkEntry Find(BinaryReader zip, string archive, string name)
    {
        Stream file = zip.BaseStream;
        long end = SeekToDirectory(zip);
        while (file.Position < end)
        {
            Expect(zip, CentralSignature, 6);
            int method = zip.ReadUInt16();
            file.Position += 12;
            long size = zip.ReadUInt32();
            int nameSize = zip.ReadUInt16(), restSize = zip.ReadUInt16() + zip.ReadUInt16();
            file.Position += 8;
            long header = zip.ReadUInt32();
            if (Encoding.UTF8.GetString(zip.ReadBytes(nameSize)) != name)
            {
                file.Position += restSize;
                continue;
            }
            if (method != 0)
            {
                throw new BalerException(
                    $"`{name}` is compressed in `{archive}`, so it cannot be read in place. " +
                    $"Add \"{Path.GetExtension(name)}\" to noCompress in the game's Gradle file.");
            }
            // Only the local header has the padding that zipalign adds.
            file.Position = header;
            Expect(zip, LocalSignature, 22);
            long offset = header + LocalSize + zip.ReadUInt16() + zip.ReadUInt16();
            if (offset + size > file.Length)
                throw new InvalidDataException($"`{name}` runs past its end");
            return new ApkEntry(archive, offset, size);
        }
        throw new NotFoundException($"`{archive}` has no file `{name}`.");
    }

    /// <summary>Moves to the start of the central directory, and returns where that ends.</summary>
    static long SeekToDirectory(BinaryReader zip)
    {
        Stream file = zip.BaseStream;
        file.Position = Math.Max(0, file.Length - EndSize - ushort.MaxValue);
        byte[] tail = zip.ReadBytes(EndSize + ushort.MaxValue);
        for (int at = tail.Length - EndSize; at >= 0; at--)
        {
            bool commentFits = at + EndSize + BitConverter.ToUInt16(tail, at + 20) == tail.Length;
            if (BitConverter.ToUInt32(tail, at) != EndSignature || !commentFits)
                continue;
            uint start = BitConverter.ToUInt32(tail, at + 16);
            if (start == uint.MaxValue)
                throw new InvalidDataException("it is over 4 GiB");
            file.Position = start;
            return (long)start + BitConverter.ToUInt32(tail, at + 12);
        }
        throw new InvalidDataException("it has no zip directory");
    }

    static void Expect(BinaryReader zip, uint signature, int thenSkip)
    {
        if (zip.ReadUInt32() != signature)
            throw new InvalidDataException("a zip header is damaged");
        zip.BaseStream.Position += thenSkip;
    }
}
