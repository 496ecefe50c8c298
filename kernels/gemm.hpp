// The tiled matrix product.
#pragma once
