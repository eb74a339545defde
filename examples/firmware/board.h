#pragma once

void board_write(const char* text);
