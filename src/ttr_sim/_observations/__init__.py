"""What a seat may know, as a vector of numbers: the list of features, their layout, and the kernels."""
