mod addresses;
mod batch;
mod export;
mod files;
mod library;
mod replay;
mod save;
mod site;
