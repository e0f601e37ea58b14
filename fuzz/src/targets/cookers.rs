//! A model, a sound or an image, told by its first byte, for the cooker that takes it.

use baler_cookers::gltf::Survey;
use baler_cookers::{Cooker, Job, Keys, Mesh, NoProject, Recipe, Role, Texture, Vorbis};

use crate::{Target, fixtures};

pub const TARGET: Target = Target { name: "cookers", run, seeds };

fn run(input: &[u8]) -> Option<()> {
    let (cooker, keys): (&dyn Cooker, _) = match input.first()? {
        b'{' | b'g' => {
            (&Mesh, Keys::from_iter([("compress".into(), true.into()), ("textures".into(), Keys::new().into())]))
        }
        b'R' => (&Vorbis, Keys::new()),
        _ => (&Texture, Keys::from_iter([("fit".into(), "resize".into())])),
    };
    Survey::of(input);
    let job = Job::new(input, "", Recipe::new(&keys, false, Role::Color), &NoProject);
    // A build gives such an image the whole machine.
    (cooker.memory(&job) < 4 << 20).then(|| cooker.cook(&job).ok().map(drop))?
}

fn seeds() -> Vec<Vec<u8>> {
    let small = |bytes: &Vec<u8>| bytes.len() <= 4096;
    [".gltf", ".wav", ".png", ".jpg", ".tga"]
        .iter()
        .flat_map(|it| fixtures::ending_in("test-assets/cooking", it))
        .filter(small)
        .collect()
}
