//! Maps the GUIDs of the assets that ship with ForgeaX to Emberscope's equivalent built-ins.

use uuid::{Uuid, uuid};

use crate::effect::source::{VectorGrid, derive_guid};

/// The GUID of each ForgeaX primitive mesh, and the name of the equivalent built-in.
const MESHES: [(&str, &str); 6] = [
    ("cbe42beb-8975-5096-b3a1-3dda4cb4c077", "builtin:cube"),
    ("95730fd2-9846-5f84-8658-0b3c971eb263", "builtin:sphere"),
    ("339338aa-a338-581c-9fc5-744267ef8a51", "builtin:quad"),
    ("692d38b4-8cac-5fb2-9dcf-f389e076d6bf", "builtin:grid"),
    ("ab20af21-0764-55be-a7f2-b80ab3d46a0a", "builtin:cylinder"),
    ("22592f07-d967-5116-b29c-fa9781929ba8", "builtin:triangle"),
];
/// The package id of the build script of ForgeaX's force-field examples.
const FIELD_EXAMPLES: Uuid = uuid!("01a11250-0021-7000-8000-000000000001");

/// Iterates over each stock asset's GUID and the name of the equivalent built-in.
fn all() -> impl Iterator<Item = (String, String)> {
    let fields =
        VectorGrid::BUILTIN.into_iter().flat_map(|name| [8, 16, 32].map(|resolution| format!("{name}/{resolution}")));
    let fields = fields.map(|name| (derive_guid(&FIELD_EXAMPLES, &name.replace("builtin:", "field/")), name));
    let material = (derive_guid(&FIELD_EXAMPLES, "material/particle"), "builtin:soft".to_owned());
    MESHES.into_iter().map(|(guid, name)| (guid.to_owned(), name.to_owned())).chain([material]).chain(fields)
}

/// Returns the name of the built-in that is equivalent to the stock asset with this GUID.
pub fn builtin_of(guid: &str) -> Option<String> {
    all().find(|(stock_guid, _)| stock_guid == guid).map(|(_, name)| name)
}

/// Returns the GUID of the stock mesh that is equivalent to a built-in shape.
pub fn mesh_guid(builtin: &str) -> Option<&'static str> {
    MESHES.iter().find(|(_, name)| *name == builtin).map(|(guid, _)| *guid)
}
