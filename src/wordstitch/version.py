"""The release number, which the build and every manifest read."""

VERSION = "0.2.0"
YEAR = 2027
