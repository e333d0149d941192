//! Range scans and meshes: what `face` is to photos.
