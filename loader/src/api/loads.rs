//! Every way to ask a loader for assets.

use std::any::{Any, TypeId, type_name};
use std::panic::Location;
use std::sync::Arc;

use super::handle::AssetGroup;
use super::request::handles;
use crate::runtime::Decoder;
use crate::runtime::{Guard, Located, Runtime, Site, State, TicketId, View};
use crate::{AssetHandle, Decoded, Error, ErrorKind, Loader, Request};

/// Which assets a group is to hold.
enum Selection<'a> {
    Names(&'a [&'a str]),
    Label(&'a str),
    Folder(&'a str),
    Bundle(&'a str),
}

/// Blocking loads. They read on the calling thread, and share any read that is under way on another.
impl Loader {
    /// Loads the asset that has this path, address or variant name, with all that it needs.
    #[track_caller]
    pub fn load(&self, name: &str) -> Result<AssetHandle, Error> {
        load_one(self.runtime(), name, None, Location::caller())
    }

    /// Loads an asset and decodes it with the decoder that is [registered](Self::register) for `T`.
    #[track_caller]
    pub fn load_as<T: Any + Send + Sync>(&self, name: &str) -> Result<Decoded<T>, Error> {
        let decoder = self.decoder::<T>(name).map_err(|error| self.runtime().refuse(self.runtime().lock(), error))?;
        load_one(self.runtime(), name, Some(decoder), Location::caller()).map(Decoded::new)
    }

    /// Loads all of `names` or none. The group has one handle for each, in the same order.
    #[track_caller]
    pub fn load_all(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<AssetGroup, Error> {
        let names: Vec<_> = names.into_iter().collect();
        self.load_group(Selection::Names(&names.iter().map(AsRef::as_ref).collect::<Vec<_>>()))
    }

    /// Loads what [`labelled`](Self::labelled) lists, less names that have no fitting variant.
    #[track_caller]
    pub fn load_label(&self, label: &str) -> Result<AssetGroup, Error> {
        self.load_group(Selection::Label(label))
    }

    /// Loads what [`list`](Self::list) lists, less names that have no fitting variant.
    #[track_caller]
    pub fn load_folder(&self, folder: &str) -> Result<AssetGroup, Error> {
        self.load_group(Selection::Folder(folder))
    }

    /// Loads every asset of the bundle with this name, with all that they need.
    #[track_caller]
    pub fn load_bundle(&self, name: &str) -> Result<AssetGroup, Error> {
        self.load_group(Selection::Bundle(name))
    }

    #[track_caller]
    fn load_group(&self, selection: Selection<'_>) -> Result<AssetGroup, Error> {
        let (state, ticket) = self.submit(&selection, Ok(None));
        block_on(self.runtime(), state, ticket).map(AssetGroup::new)
    }
}

/// Background loads. Counts rise at the call, and any failure, even an unknown name, shows in the request.
impl Loader {
    /// As [`load`](Self::load), in the background.
    #[track_caller]
    pub fn request(&self, name: &str) -> Request<AssetHandle> {
        self.enqueue(Selection::Names(&[name]), Ok(None), only)
    }

    /// As [`load_as`](Self::load_as), in the background.
    #[track_caller]
    pub fn request_as<T: Any + Send + Sync>(&self, name: &str) -> Request<Decoded<T>> {
        self.enqueue(Selection::Names(&[name]), self.decoder::<T>(name).map(Some), |roots| Decoded::new(only(roots)))
    }

    /// As [`load_all`](Self::load_all), in the background.
    #[track_caller]
    pub fn request_all(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Request<AssetGroup> {
        let names: Vec<_> = names.into_iter().collect();
        self.enqueue(Selection::Names(&names.iter().map(AsRef::as_ref).collect::<Vec<_>>()), Ok(None), AssetGroup::new)
    }

    /// As [`load_label`](Self::load_label), in the background.
    #[track_caller]
    pub fn request_label(&self, label: &str) -> Request<AssetGroup> {
        self.enqueue(Selection::Label(label), Ok(None), AssetGroup::new)
    }

    /// As [`load_folder`](Self::load_folder), in the background.
    #[track_caller]
    pub fn request_folder(&self, folder: &str) -> Request<AssetGroup> {
        self.enqueue(Selection::Folder(folder), Ok(None), AssetGroup::new)
    }

    /// As [`load_bundle`](Self::load_bundle), in the background.
    #[track_caller]
    pub fn request_bundle(&self, name: &str) -> Request<AssetGroup> {
        self.enqueue(Selection::Bundle(name), Ok(None), AssetGroup::new)
    }

    #[track_caller]
    fn enqueue<T>(
        &self,
        selection: Selection<'_>,
        decoder: Result<Option<Arc<Decoder>>, Error>,
        output: fn(Vec<AssetHandle>) -> T,
    ) -> Request<T> {
        let (mut state, ticket) = self.submit(&selection, decoder);
        state.requests.enqueue(ticket, 0);
        self.runtime().unlock(state);
        Request::new(self.runtime(), ticket, output)
    }

    #[track_caller]
    fn submit(&self, selection: &Selection<'_>, decoder: Result<Option<Arc<Decoder>>, Error>) -> (Guard<'_>, TicketId) {
        let mut guard = self.runtime().lock();
        let State { view, graph, requests, max_asset_size, .. } = &mut *guard;
        let found = decoder.clone().and_then(|_| selection.resolve(view));
        let roots = found.and_then(|found| graph.insert(view, &found, *max_asset_size));
        let ticket = requests.submit(graph, roots, decoder.ok().flatten(), Location::caller());
        (guard, ticket)
    }

    fn decoder<T: Any>(&self, name: &str) -> Result<Arc<Decoder>, Error> {
        let decoder = self.runtime().lock().requests.decoders.for_type(TypeId::of::<T>()).cloned();
        let message = || format!("no decoder is registered for `{}`", type_name::<T>());
        decoder.ok_or_else(|| Error::new(ErrorKind::NoDecoder, message()).named(name))
    }
}

impl Selection<'_> {
    fn resolve<'v>(&self, view: &'v View) -> Result<Vec<Located<'v>>, Error> {
        let (kind, key, names) = match *self {
            Self::Names(names) => return names.iter().map(|name| view.resolve(name)).collect(),
            Self::Label(label) => ("label", label, view.with_label(label)),
            Self::Folder(folder) => ("folder", folder, view.below(folder)),
            Self::Bundle(name) => ("bundle", name, view.in_bundle(name)),
        };
        if names.is_empty() {
            return Err(Error::new(ErrorKind::NotFound, format!("no mounted build has the {kind} `{key}`")));
        }
        let find = |name| if let Self::Bundle(_) = self { view.at_path(name) } else { view.exactly(name) };
        Ok(names.into_iter().filter_map(find).collect())
    }
}

pub(super) fn load_one(
    runtime: &Arc<Runtime>,
    name: &str,
    decoder: Option<Arc<Decoder>>,
    site: Site,
) -> Result<AssetHandle, Error> {
    let mut guard = runtime.lock();
    let State { view, graph, requests, max_asset_size, .. } = &mut *guard;
    let found = match view.resolve(name) {
        Ok(found) => found,
        Err(error) => return Err(runtime.refuse(guard, error)),
    };
    if let Some(id) = graph.find(found.asset.path())
        && graph.nodes[id].complete
        && !requests.decodes_all
        && decoder.as_ref().is_none_or(|decoder| graph.nodes[id].content.has_value(decoder.kind))
    {
        requests.report_hit(graph, id);
        return Ok(AssetHandle::new(runtime, graph, id, site));
    }
    let roots = graph.insert(view, &[found], *max_asset_size);
    let ticket = requests.submit(graph, roots, decoder, site);
    block_on(runtime, guard, ticket).map(only)
}

fn block_on<'a>(runtime: &'a Arc<Runtime>, state: Guard<'a>, ticket: TicketId) -> Result<Vec<AssetHandle>, Error> {
    let mut guard = runtime.drive(state, ticket);
    let state = &mut *guard;
    let result = handles(runtime, state, ticket).expect("it has ended");
    state.requests.remove(&mut state.graph, ticket);
    runtime.unlock(guard);
    result
}

fn only(mut roots: Vec<AssetHandle>) -> AssetHandle {
    roots.pop().expect("one name was asked for")
}
