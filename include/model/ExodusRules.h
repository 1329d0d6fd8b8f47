#pragma once

#include <string>

// What the hosts must read alike in an Exodus II file
namespace poet
{
bool hasExodusExtension(const std::string & file);

/**
 * By the standard, and in Cubit's files, a triangle with three coordinates is a shell: its edges
 * are sides 3 to 5. libMesh and earlier releases number them from 1 all the same. The sides in use
 * tell which it is, or else the title: libMesh's is the file's name.
 * @param lowest, highest  of 3 and the triangles' sides that side sets name
 */
bool areTrianglesShells(int lowest, int highest, const std::string & title);
} // namespace poet
