// Installs or updates a release, and prints the folder of its plain files.
using Baler;

if (args.Length < 3)
{
    Console.Error.WriteLine("usage: Updater SITE INSTALL_FOLDER PUBLIC_KEY_TEXT [LABEL...]");
    return 2;
}
try
{
    using var updater = new Updater(site: args[0], folder: args[1], publicKey: args[2]);
    using Update update = await updater.CheckAsync(args.Length > 3 ? Selection.Of(args[3..]) : null);
    Console.WriteLine($"release {update.Release.Sequence}: {update.Offer}, {update.Size} bytes");
    if (update.Offer == Offer.Available)
        await update.DownloadAsync(
            new Progress<ByteProgress>(progress => Console.Error.Write($"{progress.Fraction:P0}\r")));

    using Loader loader = updater.Open();
    Console.WriteLine(updater.GameFolder(loader) ?? $"{loader.List().Count} assets in bundles");
    return 0;
}
catch (BalerException failure)
{
    Console.Error.WriteLine(failure.Message);
    return 1;
}
