//! Calls astcenc, in one fixed build for each architecture.
//!
//! Its crate would choose a build by the CPU, and those for AVX2 and SSE round differently. A few blocks of most
//! textures would then depend on the machine.
#![allow(unsafe_code, reason = "this is the boundary to astcenc")]

use std::cell::RefCell;
use std::collections::hash_map::{Entry, HashMap};
use std::mem::MaybeUninit;
use std::ptr;

use ctt_astcenc::bindings::{
    astcenc_config, astcenc_context, astcenc_error, astcenc_image, astcenc_profile, astcenc_swizzle,
    astcenc_type_ASTCENC_TYPE_U8,
};
use ctt_astcenc::{Flags, Preset, Profile, Swizzle};

use super::image::Pixel;
use crate::CookError;
use crate::cooker::refuse;

macro_rules! declare {
    ($build:literal) => {
        unsafe extern "C" {
            #[link_name = concat!("astcenc_", $build, "_config_init")]
            fn config_init(
                profile: astcenc_profile,
                block_x: u32,
                block_y: u32,
                block_z: u32,
                quality: f32,
                flags: u32,
                config: *mut astcenc_config,
            ) -> astcenc_error;
            #[link_name = concat!("astcenc_", $build, "_context_alloc")]
            fn context_alloc(
                config: *const astcenc_config,
                threads: u32,
                context: *mut *mut astcenc_context,
                parent: *const astcenc_context,
            ) -> astcenc_error;
            #[link_name = concat!("astcenc_", $build, "_context_free")]
            fn context_free(context: *mut astcenc_context);
            #[link_name = concat!("astcenc_", $build, "_compress_image")]
            fn compress_image(
                context: *mut astcenc_context,
                image: *mut astcenc_image,
                swizzle: *const astcenc_swizzle,
                out: *mut u8,
                len: usize,
                thread: u32,
            ) -> astcenc_error;
            #[link_name = concat!("astcenc_", $build, "_decompress_image")]
            fn decompress_image(
                context: *mut astcenc_context,
                data: *const u8,
                len: usize,
                image: *mut astcenc_image,
                swizzle: *const astcenc_swizzle,
                thread: u32,
            ) -> astcenc_error;
        }
    };
}
#[cfg(target_arch = "x86_64")]
declare!("sse41");
#[cfg(target_arch = "aarch64")]
declare!("neon");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Settings {
    /// The side of a block, in pixels.
    pub block: u32,
    pub is_srgb: bool,
    pub is_thorough: bool,
}

struct Context(*mut astcenc_context);

thread_local! {
    /// Making one takes longer than a small image does.
    static CONTEXTS: RefCell<HashMap<Settings, Context>> = RefCell::default();
}

/// `pixels` are whole rows of `width`, and `out` has room for their blocks.
pub(super) fn encode(pixels: &[Pixel], width: usize, settings: Settings, out: &mut [u8]) -> Result<(), CookError> {
    with_image(pixels.as_ptr().cast_mut(), (width, pixels.len() / width), settings, |context, image, swizzle| {
        // SAFETY: the context is this thread's. The image's size is that of `pixels`, which it only reads, and it
        // checks the length of `out`.
        unsafe { compress_image(context, image, swizzle, out.as_mut_ptr(), out.len(), 0) }
    })
}

/// The reverse of [`encode`].
pub(super) fn decode(blocks: &[u8], settings: Settings, pixels: &mut [Pixel], width: usize) -> Result<(), CookError> {
    with_image(pixels.as_mut_ptr(), (width, pixels.len() / width), settings, |context, image, swizzle| {
        // SAFETY: the context is this thread's. The image's size is that of `pixels`, and it checks the length of
        // `blocks`.
        unsafe { decompress_image(context, blocks.as_ptr(), blocks.len(), image, swizzle, 0) }
    })
}

fn with_image(
    pixels: *mut Pixel,
    (width, height): (usize, usize),
    settings: Settings,
    call: impl FnOnce(*mut astcenc_context, &mut astcenc_image, &astcenc_swizzle) -> astcenc_error,
) -> Result<(), CookError> {
    CONTEXTS.with_borrow_mut(|contexts| {
        let context = match contexts.entry(settings) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(Context::new(settings)?),
        };
        let mut slices = [pixels.cast()];
        let mut image = astcenc_image {
            dim_x: width as u32,
            dim_y: height as u32,
            dim_z: 1,
            data_type: astcenc_type_ASTCENC_TYPE_U8,
            data: slices.as_mut_ptr(),
        };
        check(call(context.0, &mut image, &Swizzle::IDENTITY.as_raw()))
    })
}

impl Context {
    fn new(Settings { block, is_srgb, is_thorough }: Settings) -> Result<Self, CookError> {
        #[cfg(target_arch = "x86_64")]
        if !is_x86_feature_detected!("sse4.1") || !is_x86_feature_detected!("popcnt") {
            refuse!("the ASTC encoder needs a CPU with SSE 4.1 and POPCNT");
        }
        let profile = if is_srgb { Profile::LdrSrgb } else { Profile::Ldr }.as_raw();
        let quality = if is_thorough { Preset::Thorough } else { Preset::Medium }.as_float();
        let (flags, mut config, mut context) =
            (Flags::SELF_DECOMPRESS_ONLY.bits(), MaybeUninit::zeroed(), ptr::null_mut());
        // SAFETY: the CPU has the build's instructions. The first call fills in `config`, which the second reads.
        unsafe {
            check(config_init(profile, block, block, 1, quality, flags, config.as_mut_ptr()))?;
            check(context_alloc(config.as_ptr(), 1, &raw mut context, ptr::null()))?;
        }
        Ok(Self(context))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: `context_alloc` made it, and nothing else has it.
        unsafe { context_free(self.0) }
    }
}

fn check(code: astcenc_error) -> Result<(), CookError> {
    if code == 0 { Ok(()) } else { refuse!("the ASTC encoder failed with code {code}") }
}
