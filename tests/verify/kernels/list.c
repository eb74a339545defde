// Double every value in a linked list.
#include <stdint.h>

typedef struct node {
  struct node* next;
  uint32_t value;
} node;

void list(node* head) {
  for (; head; head = head->next) head->value *= 2;
}
