using System;
using System.Runtime.InteropServices;

namespace Baler.Interop;

/// <summary>
/// The functions of baler.h, which a test compares with these. Every type is blittable, so all runtimes pass it alike:
/// a C <c>bool</c> is a byte, and a string is UTF-8 that ends in a zero.
/// </summary>
internal static unsafe class Native
{
#if STATIC_LIBRARY
    // On iOS the library is linked into the game's own executable.
    const string Library = "__Internal";
#else
    const string Library = "baler_c";
#endif
    const CallingConvention Cdecl = CallingConvention.Cdecl;

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_load(Id loader, byte[] name, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_load_all(Id loader, IntPtr names, nuint count, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_load_label(Id loader, byte[] label, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_load_folder(Id loader, byte[] folder, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_load_bundle(Id loader, byte[] name, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_asset_bytes(Id asset, out NativeBytes result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_asset_path(Id asset, out IntPtr result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_asset_format(Id asset, out IntPtr result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_asset_dependencies(Id asset, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_asset_dependency(Id asset, byte[] name, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_asset_is_stale(Id asset, out byte result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_asset_release(Id asset);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_group_count(Id group, out nuint result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_group_get(Id group, nuint index, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_group_release(Id group);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern IntPtr baler_version();

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_open(byte[] path, in NativeOptions options, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_open_at(
        byte[] path, ulong offset, ulong size, in NativeOptions options, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_open_memory(byte* data, nuint size, in NativeOptions options, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_close(Id loader);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_work(Id loader, nuint steps, out nuint result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_set_variants(Id loader, IntPtr preferences, nuint count);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_set_memory_budget(Id loader, ulong bytes);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_trace(Id loader, byte[] path);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_mark(Id loader, byte[] name);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_usage(Id loader, out MemoryUsage result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_open_loose(byte[] folder, in NativeOptions options, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_mount_loose(Id loader, byte[] folder, int priority, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_mount(Id loader, byte[] path, int priority, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_base_mount(Id loader, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_unmount(Id loader, Id mount);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_switch(Id loader, Id mount, byte[] path, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_reload(Id loader, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_contains(Id loader, byte[] name, out byte result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_size_of(Id loader, byte[] name, out ulong result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_list(Id loader, byte[] folder, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_children(Id loader, byte[] folder, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_is_folder(Id loader, byte[] name, out byte result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_addresses(Id loader, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_labels(Id loader, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_labelled(Id loader, byte[] label, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_weak_dependencies(Id loader, byte[] name, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_path_of(Id loader, byte[] name, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_dependencies(Id loader, byte[] name, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_file_of(Id loader, byte[] name, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_names_count(Id names, out nuint result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_names_get(Id names, nuint index, out IntPtr result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_names_release(Id names);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_info_sequence(Id info, out ulong result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_info_name(Id info, out IntPtr result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_info_notes(Id info, out IntPtr result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_info_commit(Id info, out IntPtr result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_info_game(Id info, out IntPtr result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_info_target(Id info, out IntPtr result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_info_reason(Id info, out IntPtr result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_info_release(Id info);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request(Id loader, byte[] name, int priority, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request_all(Id loader, IntPtr names, nuint count, int priority, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request_label(Id loader, byte[] label, int priority, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request_folder(Id loader, byte[] folder, int priority, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request_bundle(Id loader, byte[] name, int priority, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request_poll(Id request);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request_wait(Id request);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request_progress(Id request, out ByteProgress result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request_asset(Id request, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request_group(Id request, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request_set_priority(Id request, int priority);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request_cancel(Id request);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_request_release(Id request);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern IntPtr baler_last_error();

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_stream_open(Id loader, byte[] name, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_stream_read(Id stream, byte* buffer, nuint size, out nuint result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_stream_seek(Id stream, ulong position);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_stream_tell(Id stream, out ulong result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_stream_size(Id stream, out ulong result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_stream_close(Id stream);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern nuint baler_live_handles();

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_open_on_trial(Id updater, in NativeOptions options, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_confirm(Id updater, Id loader);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_abandon(Id updater, Id loader, byte[] reason, out byte result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_abandoned(Id updater, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_game_folder(Id updater, Id loader, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_restore(Id updater, Id loader);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_begin_play(Id updater, Id loader);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_end_play(Id updater, Id loader);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_take_displaced(Id updater, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_retry(Id updater);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_failed_starts(Id updater, out uint result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_new(
        byte[] site, byte[] folder, byte[] publicKey, in NativeUpdaterOptions options, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_open(Id updater, in NativeOptions options, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_switch(Id updater, Id loader, Id mount, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_installed(Id updater, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_set_rate_limit(Id updater, ulong bytesPerSecond);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_revoke_authorize(IntPtr function);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_updater_release(Id updater);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_update_check(Id updater, in NativeSelection selection, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_update_download(Id check, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_update_poll(Id update, out NativeRelease result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_update_wait(Id update, out NativeRelease result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_update_info(Id update, out Id result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_update_progress(Id update, out ByteProgress result);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_update_pause(Id update);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_update_resume(Id update);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_update_cancel(Id update);

    [DllImport(Library, CallingConvention = Cdecl)]
    public static extern Status baler_update_release(Id update);
}
