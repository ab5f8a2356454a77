// Notes which calls of an Ebitengine game lead to the textures that its render thread makes later.
#ifndef RM_EBITEN_H
#define RM_EBITEN_H

// Sends what has been noted so far. It comes before the event of any call that may make a texture.
void rm_send_ebiten(void);

#endif
