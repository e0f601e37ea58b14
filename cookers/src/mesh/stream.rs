//! The elements of one accessor, as they will be stored.

pub(super) const BYTE: u32 = 5120;
pub(super) const UNSIGNED_BYTE: u32 = 5121;
pub(super) const SHORT: u32 = 5122;
pub(super) const UNSIGNED_SHORT: u32 = 5123;
pub(super) const UNSIGNED_INT: u32 = 5125;
pub(super) const FLOAT: u32 = 5126;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Stream {
    pub layout: Layout,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Layout {
    /// glTF's `componentType`.
    pub component: u32,
    pub is_normalized: bool,
    /// The components in an element.
    pub width: usize,
    /// The bytes from one element to the next.
    pub stride: usize,
    pub filter: Option<Filter>,
    /// Whether the source lists only some elements. Only then may the result, since not every reader takes that.
    pub is_sparse: bool,
}

/// The filters of `EXT_meshopt_compression`, which a loader undoes in place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Filter {
    Exponential,
    Octahedral,
    Quaternion,
}

impl Layout {
    /// With no gaps between elements.
    pub fn tight(component: u32, is_normalized: bool, width: usize) -> Self {
        Self {
            component,
            is_normalized,
            width,
            stride: width * component_size(component),
            filter: None,
            is_sparse: false,
        }
    }
}

pub(super) fn component_size(component: u32) -> usize {
    match component {
        BYTE | UNSIGNED_BYTE => 1,
        SHORT | UNSIGNED_SHORT => 2,
        _ => 4,
    }
}

pub(super) fn length(vector: impl Iterator<Item = f64>) -> f64 {
    vector.map(|it| it * it).sum::<f64>().sqrt()
}

impl Stream {
    /// Keeps the low bytes of each number. `layout` is tight.
    pub fn of_integers(layout: Layout, numbers: impl Iterator<Item = u32>) -> Self {
        let size = component_size(layout.component);
        Self { layout, bytes: numbers.flat_map(|it| it.to_le_bytes().into_iter().take(size)).collect() }
    }

    pub fn replace(&mut self, change: impl FnOnce(Self) -> Self) {
        *self = change(Self { layout: self.layout, bytes: std::mem::take(&mut self.bytes) });
    }

    pub fn count(&self) -> usize {
        self.bytes.len() / self.layout.stride
    }

    pub fn element(&self, at: usize) -> &[u8] {
        &self.bytes[at * self.layout.stride..][..self.layout.stride]
    }

    pub fn select(&self, elements: &[usize]) -> Self {
        Self { layout: self.layout, bytes: elements.iter().flat_map(|&at| self.element(at)).copied().collect() }
    }

    /// Each element starts at a multiple of four bytes, as a vertex attribute's must.
    pub fn aligned(self) -> Self {
        let (old, stride) = (self.layout.stride, self.layout.stride.next_multiple_of(4));
        let elements = self.bytes.chunks(old).flat_map(|element| element.iter().copied().chain([0; 3]).take(stride));
        if stride == old { self } else { Self { bytes: elements.collect(), layout: Layout { stride, ..self.layout } } }
    }

    /// Every component as it is stored, not scaled. The stream has no filter.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        let Layout { component, width, stride, .. } = self.layout;
        let components = self.bytes.chunks(stride).flat_map(move |it| it.chunks(component_size(component)).take(width));
        components.map(move |bytes| {
            let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
            match component {
                BYTE => f64::from(bits as i8),
                SHORT => f64::from(bits as i16),
                FLOAT => f64::from(f32::from_bits(bits)),
                _ => f64::from(bits),
            }
        })
    }

    /// Every component as a shader gets it.
    pub fn values(&self) -> Vec<f64> {
        let whole = match self.layout.component {
            _ if !self.layout.is_normalized => return self.numbers().collect(),
            BYTE => 127.0,
            UNSIGNED_BYTE => 255.0,
            SHORT => 32767.0,
            _ => 65535.0,
        };
        self.numbers().map(|number| (number / whole).max(-1.0)).collect()
    }

    pub fn is_finite(&self) -> bool {
        self.numbers().all(f64::is_finite)
    }

    /// The size of the largest component.
    pub fn largest(&self) -> f64 {
        self.values().into_iter().fold(0.0, |most, value| value.abs().max(most))
    }

    /// The length of the longest element.
    pub fn radius(&self) -> f64 {
        self.values().chunks(self.layout.width).fold(0.0, |most, it| length(it.iter().copied()).max(most))
    }

    /// The least and the greatest value of each component.
    pub fn bounds(&self) -> Vec<(f64, f64)> {
        let mut bounds = vec![(f64::INFINITY, f64::NEG_INFINITY); self.layout.width];
        for (number, place) in self.numbers().zip((0..self.layout.width).cycle()) {
            bounds[place] = (bounds[place].0.min(number), bounds[place].1.max(number));
        }
        bounds
    }
}
