//! Pictures and plots, drawn once for the console and the command line.
