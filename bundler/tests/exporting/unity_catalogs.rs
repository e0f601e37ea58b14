//! Writes catalogs as Addressables does. The fuzzer's seeds come from here too.

use base64::prelude::{BASE64_STANDARD, Engine};

const NONE: u32 = u32::MAX;
/// The provider and the type of a bundle, and of an asset.
const CLASSES: [[&str; 2]; 2] = [
    ["Game.DecryptingProvider", "UnityEngine.ResourceManagement.ResourceProviders.IAssetBundleResource"],
    ["UnityEngine.ResourceManagement.ResourceProviders.BundledAssetProvider", "UnityEngine.GameObject"],
];

pub struct Catalog {
    /// Bundles come first.
    entries: Vec<Entry>,
}

struct Entry {
    internal_id: String,
    keys: Vec<String>,
    /// Only an asset has any.
    dependencies: Vec<u32>,
}

fn bytes(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn encode(text: &str) -> Vec<u8> {
    if text.is_ascii() { text.into() } else { text.encode_utf16().flat_map(u16::to_le_bytes).collect() }
}

impl Catalog {
    /// A bundle whose name starts with `local:` ships with the player.
    pub fn new(load_path: &str, bundles: &[&str]) -> Self {
        let entry = |name: &&str| Entry {
            internal_id: match name.strip_prefix("local:") {
                Some(name) => format!("{{UnityEngine.AddressableAssets.Addressables.RuntimePath}}\\Windows\\{name}"),
                None => format!("{load_path}{name}"),
            },
            keys: vec![name.to_string()],
            dependencies: Vec::new(),
        };
        Self { entries: bundles.iter().map(entry).collect() }
    }

    /// The first of `bundles` holds it.
    pub fn asset(mut self, address: &str, labels: &[&str], bundles: &[u32]) -> Self {
        let guid = format!("{:032x}", self.entries.len());
        let keys = [address, &guid].into_iter().chain(labels.iter().copied()).map(str::to_owned).collect();
        self.entries.push(Entry { internal_id: format!("Assets/{guid}.prefab"), keys, dependencies: bundles.into() });
        self
    }

    /// Each key with its entries.
    fn keys(&self) -> Vec<(String, Vec<u32>)> {
        let mut keys: Vec<(String, Vec<u32>)> = Vec::new();
        for (key, entry) in self.entries.iter().zip(0..).flat_map(|(it, n)| it.keys.iter().map(move |key| (key, n))) {
            match keys.iter_mut().find(|it| it.0 == *key) {
                Some(known) => known.1.push(entry),
                None => keys.push((key.clone(), vec![entry])),
            }
        }
        keys
    }

    /// With prefixes for its internal ids.
    pub fn json(&self) -> Vec<u8> {
        let (mut keys, mut entries) = (self.keys(), bytes(&[self.entries.len() as u32]));
        let (mut ids, mut prefixes) = (Vec::new(), Vec::new());
        for (Entry { internal_id, keys: own, dependencies }, number) in self.entries.iter().zip(0..) {
            let (prefix, rest) = internal_id.split_at(internal_id.rfind('/').unwrap_or(0));
            prefixes.push(prefix);
            ids.push(format!("{number}#{rest}"));
            let primary = keys.iter().position(|key| key.0 == own[0]).unwrap() as u32;
            let (class, set) = if dependencies.is_empty() { (0, NONE) } else { (1, keys.len() as u32) };
            keys.extend((set != NONE).then(|| (format!("-{number}"), dependencies.clone())));
            entries.extend(bytes(&[number, class, set, 0, NONE, primary, class]));
        }
        let (mut names, mut buckets) = (bytes(&[keys.len() as u32]), bytes(&[keys.len() as u32]));
        for (name, entries) in &keys {
            buckets.extend([bytes(&[names.len() as u32, entries.len() as u32]), bytes(entries)].concat());
            names
                .extend([vec![u8::from(!name.is_ascii())], bytes(&[encode(name).len() as u32]), encode(name)].concat());
        }
        let [names, buckets, entries] = [names, buckets, entries].map(|table| BASE64_STANDARD.encode(table));
        let (providers, [bundle, asset]) = (CLASSES.map(|it| it[0]), CLASSES.map(|it| it[1]));
        format!(
            r#"{{"m_LocatorId":"AddressablesMainContentCatalog","m_ProviderIds":{providers:?},"m_InternalIds":{ids:?},
            "m_KeyDataString":"{names}","m_BucketDataString":"{buckets}","m_EntryDataString":"{entries}",
            "m_resourceTypes":[{{"m_ClassName":"{bundle}"}},{{"m_ClassName":"{asset}"}}],"m_InternalIdPrefixes":{prefixes:?}}}"#
        )
        .into()
    }

    pub fn binary(&self, version: u32) -> Vec<u8> {
        let mut out = Buffer { bytes: bytes(&[0x0de3_8942, version, 0, NONE, NONE, NONE, NONE, NONE]), version };
        let mut offsets: Vec<u32> = Vec::new();
        let at =
            |offsets: &[u32], entries: &[u32]| bytes(&Vec::from_iter(entries.iter().map(|&it| offsets[it as usize])));
        for Entry { internal_id, keys, dependencies } in &self.entries {
            let [provider, class] = CLASSES[usize::from(!dependencies.is_empty())];
            let set = if dependencies.is_empty() { NONE } else { out.array(&at(&offsets, dependencies)) };
            let (key, id) = (out.string(&keys[0], '/'), out.string(internal_id, '/'));
            let record = [key, id, out.string(provider, '.'), set, 0, NONE, out.class(class)];
            offsets.push(out.record(&record));
        }
        // A scene's number in the build is a key too.
        let number = [out.class("System.Int32"), out.record(&[0])];
        let mut table = vec![out.record(&number), out.array(&[])];
        for (name, entries) in self.keys() {
            let text = [out.string(&name, '_'), '_' as u32];
            let key = [out.class("System.String"), out.record(&text)];
            table.extend([out.record(&key), out.array(&at(&offsets, &entries))]);
        }
        let table = out.array(&bytes(&table));
        out.bytes[8..12].copy_from_slice(&table.to_le_bytes());
        out.bytes
    }
}

/// Each method appends something, and gives its offset.
struct Buffer {
    bytes: Vec<u8>,
    version: u32,
}

impl Buffer {
    fn record(&mut self, numbers: &[u32]) -> u32 {
        self.bytes.extend(bytes(numbers));
        (self.bytes.len() - 4 * numbers.len()) as u32
    }

    fn array(&mut self, items: &[u8]) -> u32 {
        let offset = self.record(&[items.len() as u32]) + 4;
        self.bytes.extend(items);
        offset
    }

    fn class(&mut self, name: &str) -> u32 {
        let name = self.string(name, '.');
        self.record(&[NONE, name])
    }

    fn string(&mut self, text: &str, separator: char) -> u32 {
        let part = |part: &str| self.array(&encode(part)) | u32::from(!part.is_ascii()) << 31;
        let mut parts = Vec::from_iter(text.split(separator).map(part));
        if self.version == 1 {
            parts.reverse();
        }
        match parts[..] {
            [only] => only,
            _ => parts.into_iter().fold(NONE, |next, part| self.record(&[part, next])) | 1 << 30,
        }
    }
}
