//! How much the node tree magnifies an error. Each figure is the most that it can be in any pose.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::source::Source;
use super::stream::length;
use crate::CookError;
use crate::gltf::{index, items};

pub(super) struct Scene {
    nodes: Vec<Node>,
    mesh_scales: HashMap<usize, f64>,
    /// Whether an animation changes how often a texture repeats.
    pub scales_uvs: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    parent: Option<usize>,
    /// From its parent, in the parent's units.
    offset: f64,
    own_scale: f64,
    /// The metres in one of its parent's units.
    pub parent_scale: f64,
    /// In metres, how far from it anything lies that turns with it.
    pub reach: f64,
}

/// The node that an animation's channel moves, and which of its properties.
pub(super) fn target(channel: &Value) -> Option<(usize, &str)> {
    match pointer(channel) {
        Some(pointer) => {
            let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
            Some((node.parse().ok()?, path))
        }
        None => Some((index(&channel["target"]["node"])?, channel["target"]["path"].as_str()?)),
    }
}

fn pointer(channel: &Value) -> Option<&str> {
    channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"].as_str()
}

impl Scene {
    pub fn new(json: &Value, source: &Source<'_>) -> Result<Self, CookError> {
        let nodes = items(json, "nodes").iter().map(Node::at_rest).collect();
        let mut scene = Self { nodes, mesh_scales: HashMap::new(), scales_uvs: false };
        scene.add_animations(json, source)?;
        let order = scene.link(items(json, "nodes"));
        let radii = items(json, "meshes").iter().map(|mesh| radius(mesh, source)).collect::<Result<Vec<_>, _>>()?;
        for (number, node) in items(json, "nodes").iter().enumerate() {
            if let Some((mesh, &radius)) = index(&node["mesh"]).and_then(|it| Some((it, radii.get(it)?))) {
                let scale = match index(&node["skin"]) {
                    Some(skin) => scene.add_skin(&json["skins"][skin], radius, source)?,
                    None => scene.add_instances(number, node, radius, source)?,
                };
                scene.mesh_scales.entry(mesh).and_modify(|most| *most = most.max(scale)).or_insert(scale);
            }
        }
        for child in order.into_iter().rev() {
            let Node { parent, offset, parent_scale, reach, .. } = scene.nodes[child];
            parent.into_iter().for_each(|parent| scene.nodes[parent].extend(offset * parent_scale + reach));
        }
        Ok(scene)
    }

    pub fn node(&self, number: usize) -> Option<Node> {
        self.nodes.get(number).copied()
    }

    /// The metres in one of a mesh's units.
    pub fn mesh_scale(&self, mesh: usize) -> f64 {
        self.mesh_scales.get(&mesh).copied().unwrap_or(1.0)
    }

    fn add_animations(&mut self, json: &Value, source: &Source<'_>) -> Result<(), CookError> {
        for animation in items(json, "animations") {
            for channel in items(animation, "channels") {
                self.scales_uvs |= pointer(channel).is_some_and(|it| it.ends_with("KHR_texture_transform/scale"));
                let (Some((node, path)), Some(sampler)) = (target(channel), index(&channel["sampler"])) else {
                    continue;
                };
                let keys = || source.stream(&animation["samplers"][sampler]["output"]);
                match (self.nodes.get_mut(node), path) {
                    (Some(node), "translation") => node.offset = node.offset.max(keys()?.radius()),
                    (Some(node), "scale") => node.own_scale = node.own_scale.max(keys()?.largest()),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Passes scales down the tree. Returns the nodes, parents first.
    fn link(&mut self, nodes: &[Value]) -> Vec<usize> {
        let children =
            |node: usize| items(&nodes[node], "children").iter().filter_map(index).filter(|&it| it < nodes.len());
        for parent in 0..nodes.len() {
            children(parent).for_each(|child| self.nodes[child].parent = Some(parent));
        }
        let mut order = Vec::new();
        let mut pending: Vec<usize> = (0..nodes.len()).filter(|&it| self.nodes[it].parent.is_none()).collect();
        while let Some(node) = pending.pop() {
            if let Some(parent) = self.nodes[node].parent {
                self.nodes[node].parent_scale = self.nodes[parent].scale();
            }
            order.push(node);
            // A damaged model may list a child twice, or under two parents.
            let own: BTreeSet<usize> = children(node).filter(|&it| self.nodes[it].parent == Some(node)).collect();
            pending.extend(own);
        }
        order
    }

    /// Returns the scale of the skin's mesh, which its joints give it.
    fn add_skin(&mut self, skin: &Value, radius: f64, source: &Source<'_>) -> Result<f64, CookError> {
        let matrices = skin.get("inverseBindMatrices").map(|it| source.stream(it)).transpose()?;
        let matrices = matrices.map_or_else(Vec::new, |it| it.values());
        let mut most: f64 = 0.0;
        for (place, joint) in items(skin, "joints").iter().enumerate() {
            let Some(joint) = index(joint).and_then(|it| self.nodes.get_mut(it)) else { continue };
            let (offset, scale) = matrices.as_chunks().0.get(place).map_or((0.0, 1.0), offset_and_scale);
            joint.extend((offset + radius * scale) * joint.scale());
            most = most.max(scale * joint.scale());
        }
        Ok(most)
    }

    /// Returns the scale of the node's mesh.
    fn add_instances(
        &mut self,
        number: usize,
        node: &Value,
        radius: f64,
        source: &Source<'_>,
    ) -> Result<f64, CookError> {
        let instances = &node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
        let read = |name: &str| instances.get(name).map(|it| source.stream(it)).transpose();
        let offset = read("TRANSLATION")?.map_or(0.0, |it| it.radius());
        let (scale, node) = (read("SCALE")?.map_or(1.0, |it| it.largest()), &mut self.nodes[number]);
        node.extend((offset + radius * scale) * node.scale());
        Ok(scale * node.scale())
    }
}

impl Node {
    fn at_rest(node: &Value) -> Self {
        let numbers = |key: &str| items(node, key).iter().filter_map(Value::as_f64);
        let (offset, own_scale) = match numbers("matrix").collect::<Vec<_>>().first_chunk() {
            Some(matrix) => offset_and_scale(matrix),
            None => (length(numbers("translation")), numbers("scale").map(f64::abs).reduce(f64::max).unwrap_or(1.0)),
        };
        let sees_far = node.get("camera").or(node["extensions"].get("KHR_lights_punctual")).is_some();
        Self { parent: None, offset, own_scale, parent_scale: 1.0, reach: if sees_far { f64::INFINITY } else { 0.0 } }
    }

    fn scale(self) -> f64 {
        self.parent_scale * self.own_scale
    }

    fn extend(&mut self, reach: f64) {
        self.reach = self.reach.max(reach);
    }
}

fn offset_and_scale(matrix: &[f64; 16]) -> (f64, f64) {
    let column = |at: usize| length(matrix[4 * at..][..3].iter().copied());
    (column(3), column(0).max(column(1)).max(column(2)))
}

fn radius(mesh: &Value, source: &Source<'_>) -> Result<f64, CookError> {
    let mut accessors: Vec<&Value> =
        items(mesh, "primitives").iter().filter_map(|it| it["attributes"].get("POSITION")).collect();
    accessors.dedup();
    accessors.into_iter().try_fold(0.0, |most, it| Ok(source.stream(it)?.radius().max(most)))
}
